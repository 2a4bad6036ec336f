// Sizes, storage and layout of a `TextureImage`.
#pragma once

#include <span>

#include "rayloom/scene/texture/textures.h"

namespace rayloom {

/// An image with no texels yet. Throws if it would be empty or past the limit on size.
TextureImage checkedImage(int64_t width, int64_t height, int64_t channels, TexelType type);

inline size_t valueBytes(const TextureImage& image) { return size_t{1} << static_cast<int>(image.type); }
inline size_t texelBytes(const TextureImage& image) { return valueBytes(image) * image.channels; }
inline size_t rowBytes(const TextureImage& image) { return texelBytes(image) * image.width; }
inline void allocate(TextureImage& image) { image.texels.resize(rowBytes(image) * image.height); }

/// `T` must be that of the image's type.
template <class T> std::span<T> valuesOf(TextureImage& image) {
    return {reinterpret_cast<T*>(image.texels.data()), image.texels.size() / sizeof(T)};
}

/// The order in which a file has its texels.
struct Orientation {
    /// Its rows are the picture's columns.
    bool transposed = false;
    bool rightToLeft = false;
    bool bottomToTop = false;

    /// By the numbers of TIFF and Exif, 1 to 8.
    static Orientation ofTag(int tag);
};

/// From a file's order to that of a `TextureImage`.
void orient(TextureImage& image, Orientation stored);

}  // namespace rayloom
