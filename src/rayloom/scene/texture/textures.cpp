#include "rayloom/scene/texture/textures.h"

#include <utility>

#include "rayloom/device/launch.h"

namespace rayloom {
namespace {

template <class T> void uploadAsRgba(const TextureImage& image, T opaque, Buffer<std::byte>& target) {
    const size_t count = static_cast<size_t>(image.width) * image.height;
    if (image.channels < 1 || image.channels > 4 || image.texels.size() != count * image.channels * sizeof(T)) {
        throw Error("{} bytes do not make a texture of {}x{} with {} channels", image.texels.size(), image.width,
                    image.height, image.channels);
    }
    const int step = image.channels < 3 ? 0 : 1;
    const auto rgba = std::make_unique_for_overwrite<std::array<T, 4>[]>(count);
    cpu::forRanges(static_cast<uint32_t>(count), 1 << 14, [&](uint32_t begin, uint32_t end) {
        const size_t channels = image.channels;
        const T* in = reinterpret_cast<const T*>(image.texels.data()) + begin * channels;
        for (std::array<T, 4>& texel : std::span(rgba.get() + begin, end - begin)) {
            texel = {in[0], in[step], in[2 * step], channels % 2 == 0 ? in[channels - 1] : opaque};
            in += channels;
            if constexpr (std::is_floating_point_v<T>) {
                for (T& value : texel) value = std::isfinite(value) ? value : 0;
            }
        }
    });
    target.upload(std::as_bytes(std::span(rgba.get(), count)));
}

std::string keyOf(const std::string& file, ColorSpace colorSpace) {
    return (colorSpace == ColorSpace::Srgb ? "srgb " : "linear ") + file;
}

size_t bytesWithMips(TextureRecord level) {
    size_t bytes = level.bytes();
    while (level.texelCount() > 1) {
        level.width = max(1, level.width / 2);
        level.height = max(1, level.height / 2);
        bytes += level.bytes();
    }
    return bytes;
}

}  // namespace

Textures::Textures(Device& device) : device_(&device), records_(device) {
    std::array<float, 256> table{};
    for (size_t byte = 0; byte < table.size(); ++byte) table[byte] = srgbToLinear(static_cast<float>(byte) / 255.0F);
    srgbTable_ = {device, table};
}

TextureId Textures::add(const std::string& file, ColorSpace colorSpace, const std::function<TextureImage()>& load) {
    return ids_.acquire(keyOf(file, colorSpace), [&](TextureId id) {
        const TextureImage image = load();
        if (min(image.width, image.height) < 1 || max(image.width, image.height) > TextureImage::kMostTexelsASide) {
            throw Error("a texture is 1 to {} texels a side, not {}x{}", TextureImage::kMostTexelsASide, image.width,
                        image.height);
        }
        TextureRecord record{nullptr, srgbTable_.data(), image.width, image.height, image.type, colorSpace, false};
        Buffer<std::byte> bytes(*device_, bytesWithMips(record));
        record.texels = bytes.data();
        switch (image.type) {
        case TexelType::Byte: uploadAsRgba<uint8_t>(image, 0xff, bytes); break;
        case TexelType::Short: uploadAsRgba<uint16_t>(image, 0xffff, bytes); break;
        case TexelType::Float: uploadAsRgba(image, 1.0F, bytes); break;
        }
        for (TextureRecord level = record; level.texelCount() > 1; level = level.halved()) {
            launch(*device_, "scene/mips", level.halved().texelCount(), HalveTexture{level});
        }
        store(id, record, {std::move(bytes), {}});
    });
}

TextureId Textures::addTiles(const TileSet& set) {
    ids_.require(set.fallback);
    std::vector<TextureId> parts(set.tiles.begin(), set.tiles.end());
    parts.push_back(set.fallback);
    for (const TextureId part : parts) {
        require(part);
        if (part != TextureId::None && record(part).tiled) throw Error("a set of tiles cannot be a tile");
    }
    return ids_.acquire("tiles " + std::string(reinterpret_cast<const char*>(&set), sizeof set), [&](TextureId id) {
        Buffer<std::byte> bytes(*device_, std::as_bytes(std::span(&set, 1)));
        const TextureRecord tiled{.texels = bytes.data(), .tiled = true};
        store(id, tiled, {std::move(bytes), parts});
        for (const TextureId part : parts) hold(part);
    });
}

void Textures::store(TextureId id, TextureRecord record, Storage storage) {
    storage_.resize(max<size_t>(storage_.size(), indexOf(id) + 1));
    storage_[indexOf(id)] = std::move(storage);
    records_.edit(indexOf(id)) = record;
}

bool Textures::contains(const std::string& file, ColorSpace colorSpace) const {
    return ids_.contains(keyOf(file, colorSpace));
}

void Textures::hold(TextureId id) {
    if (id != TextureId::None) ids_.hold(id);
}

void Textures::release(TextureId id) {
    if (id == TextureId::None || !ids_.release(id)) return;
    for (const TextureId tile : std::exchange(storage_[indexOf(id)], {}).tiles) {
        if (tile != TextureId::None && ids_.release(tile)) storage_[indexOf(tile)] = {};
    }
}

void Textures::require(TextureId id) const {
    if (id != TextureId::None) ids_.require(id);
}

size_t Textures::bytes() const {
    size_t total = records_.bytes();
    for (const Storage& each : storage_) total += each.bytes.bytes();
    return total;
}

}  // namespace rayloom
