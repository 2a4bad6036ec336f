#pragma once

#include <map>

#include "rayloom/usd/assets/texture_file.h"

namespace rayloom::usd {

/// Decodes a batch of textures on all cores, and holds them in the scene for as long as it lives.
class TextureLoader {
public:
    TextureLoader(Textures& textures, std::span<const TextureRequest> requests);
    TextureLoader(const TextureLoader&) = delete;
    TextureLoader& operator=(const TextureLoader&) = delete;
    ~TextureLoader();

    /// For one of the requests. `None` and a problem if it could not be read. A UDIM set has `fallback` where it has no
    /// tile.
    TextureId get(const TextureRequest& request, Problems& problems, Vec4 fallback = {0, 0, 0, 1});
    /// What the file's metadata says of s and of t.
    std::array<Wrap, 2> wrapsOf(const TextureRequest& request) const { return entries_.at(request).file.wraps(); }

private:
    struct Entry {
        TextureFile file;
        std::string failure;
        /// The one that loads the texels, of all the entries that have the same.
        const Entry* loadedBy = this;
        TextureImage image;
        TextureId id = TextureId::None;

        /// Does nothing after a failure.
        template <class Work> void attempt(const Work& work) {
            if (failure.empty()) failure = faultIn(work).value_or("");
        }
    };

    /// Once this has run, the destructor lets go of the holds even if loading throws.
    explicit TextureLoader(Textures& textures) : textures_(&textures) {}
    void locate(std::span<const TextureRequest> requests);
    /// Gives those that the scene does not have yet.
    std::vector<Entry*> readHeaders();
    void load(std::span<Entry* const> entries);
    TextureId idOf(const TextureRequest& request, Problems& problems) const;
    TextureId addConstant(Vec4 color);

    Textures* textures_;
    std::map<TextureRequest, Entry> entries_;
    /// Sets of tiles, and their fallbacks.
    std::vector<TextureId> made_;
};

}  // namespace rayloom::usd
