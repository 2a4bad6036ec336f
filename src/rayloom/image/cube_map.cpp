#include "rayloom/image/cube_map.h"

#include <ImfEnvmap.h>

#include "rayloom/device/parallel.h"
#include "rayloom/image/texels.h"

namespace rayloom {

TextureImage cubeToLatLong(TextureImage cube) {
    const Imath::Box2i window({0, 0}, {cube.width - 1, cube.height - 1});
    const int side = Imf::CubeMap::sizeOfFace(window);
    if (side < 1) throw Error("it is marked as a cube map, but has no six faces");
    TextureImage map = checkedImage(4 * side, 2 * side, cube.channels, TexelType::Float);
    allocate(map);
    const std::span<float> from = valuesOf<float>(cube);
    const std::span<float> to = valuesOf<float>(map);
    const size_t channels = cube.channels;

    forEachIndex(to.size() / channels, [&](size_t texel) {
        const size_t row = texel / map.width;
        const float longitude = kPi * (1 - 2 * (static_cast<float>(texel % map.width) + 0.5F) / map.width);
        const float latitude = kPi * ((static_cast<float>(row) + 0.5F) / map.height - 0.5F);
        const Imath::V3f direction(std::sin(longitude) * std::cos(latitude), std::sin(latitude),
                                   std::cos(longitude) * std::cos(latitude));
        Imf::CubeMapFace face{};
        Imath::V2f inFace;
        Imf::CubeMap::faceAndPixelPosition(direction, window, face, inFace);
        // Texel centres lie on the edges of the faces, so a bilinear tap with any weight stays within its face.
        const Imath::V2f at = Imf::CubeMap::pixelPosition(face, window, inFace);
        const auto x = static_cast<int32_t>(at.x);
        const auto y = static_cast<int32_t>(at.y);
        for (size_t channel = 0; channel < channels; ++channel) {
            const auto along = [&](int32_t fromTop) {
                const float* line = &from[(cube.height - 1 - min(fromTop, cube.height - 1)) * channels * cube.width];
                return std::lerp(line[x * channels + channel], line[min(x + 1, cube.width - 1) * channels + channel],
                                 at.x - static_cast<float>(x));
            };
            to[texel * channels + channel] = std::lerp(along(y), along(y + 1), at.y - static_cast<float>(y));
        }
    });
    return map;
}

}  // namespace rayloom
