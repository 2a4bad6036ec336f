#pragma once

#include <pxr/usd/sdf/assetPath.h>

#include <map>
#include <optional>

#include "rayloom/scene/texture/textures.h"
#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

struct TextureRequest {
    /// May hold `<UDIM>`.
    std::string file;
    /// Unset, the file decides.
    std::optional<ColorSpace> colorSpace;

    static TextureRequest of(const SdfAssetPath& path, std::optional<ColorSpace> colorSpace) {
        return {path.GetResolvedPath().empty() ? path.GetAssetPath() : path.GetResolvedPath(), colorSpace};
    }

    auto operator<=>(const TextureRequest&) const = default;
};

/// Decodes a batch of textures on all cores, and holds them in the scene for as long as it lives.
class TextureLoader {
public:
    TextureLoader(Textures& textures, std::span<const TextureRequest> requests);
    TextureLoader(const TextureLoader&) = delete;
    TextureLoader& operator=(const TextureLoader&) = delete;
    ~TextureLoader();

    /// For one of the requests. `None` and a problem if it could not be read.
    TextureId get(const TextureRequest& request, Problems& problems);

private:
    struct File {
        ColorSpace colorSpace = ColorSpace::Linear;
        TextureImage image;
        TextureId id = TextureId::None;
        std::string failure;
    };

    /// Once this has run, the destructor lets go of the holds even if loading throws.
    explicit TextureLoader(Textures& textures) : textures_(&textures) {}
    void load();

    Textures* textures_;
    std::map<TextureRequest, File> files_;
    std::vector<TextureId> tileSets_;
};

}  // namespace rayloom::usd
