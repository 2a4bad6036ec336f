#include "rayloom/api/colors.h"

#include <algorithm>

namespace rayloom {
namespace {

TexelType texelTypeOf(const Argument& argument) {
    if (argument.array().type == Scalar::UInt8) return TexelType::Byte;
    return argument.array().type == Scalar::UInt16 ? TexelType::Short : TexelType::Float;
}

TextureImage readImage(Inputs& inputs, const Argument& argument) {
    const Shape& shape = argument.shape();
    const int64_t channels = shape.size() == 3 ? shape[2] : 1;
    if (shape.size() > 3 || channels > 4 || argument.array().size() == 0 ||
        max(shape[0], shape[1]) > TextureImage::kMostTexelsASide)
        throw argument.wrongShape(
            format("(H, W) or (H, W, 1 to 4), with sides of 1 to {}", TextureImage::kMostTexelsASide));
    TextureImage image{static_cast<int32_t>(shape[1]), static_cast<int32_t>(shape[0]), static_cast<int>(channels),
                       texelTypeOf(argument)};
    const std::vector<float> values = inputs.onHost<float>(argument.withRowsReversed());
    const auto store = [&]<class T>(T) {
        image.texels.resize(values.size() * sizeof(T));
        std::ranges::transform(values, reinterpret_cast<T*>(image.texels.data()),
                               [](float value) { return static_cast<T>(value); });
    };
    switch (image.type) {
    case TexelType::Byte: store(uint8_t{}); break;
    case TexelType::Short: store(uint16_t{}); break;
    case TexelType::Float: store(float{}); break;
    }
    return image;
}

/// In place of a file's name, so that equal images share a texture.
std::string fingerprint(const TextureImage& image) {
    const std::string_view bytes(reinterpret_cast<const char*>(image.texels.data()), image.texels.size());
    return format("<array {}x{}x{} {} {}>", image.width, image.height, image.channels, bytes.size(),
                  std::hash<std::string_view>()(bytes));
}

}  // namespace

std::vector<float> readValues(Inputs& inputs, const Argument& argument, ColorSpace space) {
    std::vector<float> values = inputs.onHost<float>(argument);
    const TexelType type = texelTypeOf(argument);
    if (type == TexelType::Float) return values;
    for (float& value : values) {
        value /= type == TexelType::Byte ? 0xff : 0xffff;
        if (space == ColorSpace::Srgb) value = srgbToLinear(value);
    }
    return values;
}

Paint::Paint(Device& device, Textures& textures, const Argument& argument, ColorSpace space) : textures_(&textures) {
    Inputs inputs(device);
    if (argument.shape().size() >= 2) {
        TextureImage image = readImage(inputs, argument);
        if (image.type == TexelType::Float) space = ColorSpace::Linear;
        texture = textures.add(fingerprint(image), space, [&] { return std::move(image); });
        return;
    }
    if (!argument.shape().empty() && !(space == ColorSpace::Srgb && argument.has({3})))
        throw argument.wrongShape(
            format("that of a number{} or an image", space == ColorSpace::Srgb ? ", a colour" : ""));
    const std::vector<float> values = readValues(inputs, argument, space);
    constant = {values.front(), values[values.size() / 2], values.back()};
    if (!isFinite(constant)) throw BadArgument("{} is not finite", argument.name());
}

}  // namespace rayloom
