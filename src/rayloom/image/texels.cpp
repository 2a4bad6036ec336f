#include "rayloom/image/texels.h"

#include <algorithm>

namespace rayloom {

TextureImage checkedImage(int64_t width, int64_t height, int64_t channels, TexelType type) {
    constexpr int64_t kMostValues = int64_t{1} << 30;
    if (min(width, height) < 1 || channels < 1) throw Error("it is damaged: it has no texels");
    if (max(width, height) > TextureImage::kMostTexelsASide || width * height * channels > kMostValues) {
        throw Error("it is {}x{}, and the limit is {} a side and 2^30 values in all channels", width, height,
                    TextureImage::kMostTexelsASide);
    }
    return {static_cast<int32_t>(width), static_cast<int32_t>(height), static_cast<int>(channels), type};
}

Orientation Orientation::ofTag(int tag) { return {tag >= 5, tag % 4 >= 2, tag % 4 == 3 || tag % 4 == 0}; }

void orient(TextureImage& image, Orientation stored) {
    const size_t texel = texelBytes(image);
    const auto at = [&](TextureImage& within, int32_t x, int32_t y) {
        return within.texels.data() + y * rowBytes(within) + x * texel;
    };
    if (stored.transposed) {
        TextureImage turned{image.height, image.width, image.channels, image.type};
        allocate(turned);
        for (int32_t y = 0; y < image.height; ++y) {
            for (int32_t x = 0; x < image.width; ++x) std::copy_n(at(image, x, y), texel, at(turned, y, x));
        }
        image = std::move(turned);
    }
    for (int32_t y = 0; stored.rightToLeft && y < image.height; ++y) {
        for (int32_t x = 0; x < image.width / 2; ++x)
            std::swap_ranges(at(image, x, y), at(image, x + 1, y), at(image, image.width - 1 - x, y));
    }
    for (int32_t y = 0; !stored.bottomToTop && y < image.height / 2; ++y)
        std::swap_ranges(at(image, 0, y), at(image, 0, y + 1), at(image, 0, image.height - 1 - y));
}

}  // namespace rayloom
