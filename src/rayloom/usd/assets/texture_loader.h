#pragma once

#include <map>
#include <optional>

#include "rayloom/scene/texture/textures.h"
#include "rayloom/usd/assets/texture_request.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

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
