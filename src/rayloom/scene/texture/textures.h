#pragma once

#include <array>

#include "rayloom/device/host_memory.h"
#include "rayloom/device/table.h"
#include "rayloom/scene/slots.h"
#include "rayloom/scene/texture/texture.h"

namespace rayloom {

/// Texels on the host, starting from the bottom row.
struct TextureImage {
    static constexpr int32_t kMostTexelsASide = 32768;

    int32_t width = 0;
    int32_t height = 0;
    /// Grey, grey with alpha, RGB or RGBA.
    int channels = 0;
    TexelType type = TexelType::Byte;
    HostBytes texels;
};

/// A scene's textures: one copy for each file and colour space.
class Textures {
public:
    explicit Textures(Device& device);

    /// Takes a hold on a texture. `load` is called only if the scene does not have it yet.
    TextureId add(const std::string& file, ColorSpace colorSpace, const std::function<TextureImage()>& load);
    /// The same for a UDIM set, which holds its tiles and its fallback.
    TextureId addTiles(const TileSet& set);
    bool contains(const std::string& file, ColorSpace colorSpace) const;
    /// These ignore `TextureId::None`.
    void hold(TextureId id);
    void release(TextureId id);
    void require(TextureId id) const;

    void commit() { records_.upload(); }
    const TextureRecord& record(TextureId id) const { return records_[indexOf(id)]; }
    const TextureRecord* data() const { return records_.data(); }
    uint32_t count() const { return ids_.size(); }
    size_t bytes() const;

private:
    struct Storage {
        Buffer<std::byte> bytes;
        std::vector<TextureId> tiles;
    };

    void store(TextureId id, TextureRecord record, Storage storage);

    Device* device_;
    SharedIds<TextureId> ids_{"texture"};
    Table<TextureRecord> records_;
    std::vector<Storage> storage_;
    Buffer<float> srgbTable_;
};

}  // namespace rayloom
