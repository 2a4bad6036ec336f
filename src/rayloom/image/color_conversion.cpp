#include "rayloom/image/color_conversion.h"

#include <limits>

#include "rayloom/device/parallel.h"
#include "rayloom/image/texels.h"

namespace rayloom {
namespace {

template <class In, class Out> void convert(TextureImage& from, TextureImage& to, const ColorTransform& transform) {
    constexpr float kOne = std::is_integral_v<In> ? std::numeric_limits<In>::max() : 1;
    std::vector<float> table(std::is_integral_v<In> ? static_cast<size_t>(kOne) + 1 : 0);
    for (size_t code = 0; code < table.size(); ++code)
        table[code] = transform.transfer().toLinear(static_cast<float>(code) / kOne);
    const auto linear = [&](In value) {
        return std::is_integral_v<In> ? table[static_cast<size_t>(value)] : transform.transfer().toLinear(value);
    };
    const auto stored = [](float value) {
        return std::is_integral_v<Out> ? static_cast<Out>(quantize(value, 16)) : static_cast<Out>(value);
    };
    const size_t channels = from.channels;
    const std::span<In> ins = valuesOf<In>(from);
    const std::span<Out> outs = valuesOf<Out>(to);
    forEachIndex(ins.size() / channels, [&](size_t texel) {
        const In* in = &ins[texel * channels];
        Out* out = &outs[texel * channels];
        if (channels < 3) {
            out[0] = stored(linear(in[0]));
        } else {
            const Vec3 color = transform.changeGamut({linear(in[0]), linear(in[1]), linear(in[2])});
            for (int channel = 0; channel < 3; ++channel) out[channel] = stored(color[channel]);
        }
        if (channels % 2 == 0) out[channels - 1] = stored(static_cast<float>(in[channels - 1]) / kOne);
    });
}

/// Whether colours from 0 to 1 stay so, as they do on the way to a wider gamut.
bool staysInRange(const ColorTransform& transform) {
    return !transform.matrix() || maxComponent(transform.matrix()->reach(Vec3::all(1))) < 1.001F;
}

}  // namespace

std::optional<ColorSpace> kernelDecoding(const ColorTransform& transform) {
    if (transform.matrix()) return {};
    if (transform.transfer() == kLinearTransfer) return ColorSpace::Linear;
    return transform.transfer() == kSrgbTransfer ? std::optional(ColorSpace::Srgb) : std::nullopt;
}

TextureImage convertColors(TextureImage image, const ColorTransform& transform) {
    const bool fitsShorts = image.type == TexelType::Byte && staysInRange(transform);
    TextureImage linear{image.width, image.height, image.channels, fitsShorts ? TexelType::Short : TexelType::Float};
    allocate(linear);
    switch (image.type) {
    case TexelType::Byte:
        (fitsShorts ? convert<uint8_t, uint16_t> : convert<uint8_t, float>)(image, linear, transform);
        break;
    case TexelType::Short: convert<uint16_t, float>(image, linear, transform); break;
    case TexelType::Float: convert<float, float>(image, linear, transform); break;
    }
    return linear;
}

}  // namespace rayloom
