#include <avif/avif_cxx.h>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"

namespace rayloom {
namespace {

void require(avifResult result) {
    if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc();
    if (result != AVIF_RESULT_OK) failAsDamaged(avifResultToString(result));
}

TextureImage shapeOf(const avifImage& source, bool hasAlpha) {
    return checkedImage(source.width, source.height, hasAlpha ? 4 : 3,
                        source.depth > 8 ? TexelType::Short : TexelType::Byte);
}

Orientation orientationOf(const avifImage& source) {
    constexpr std::array kTagOfQuarterTurns{1, 8, 3, 6};
    const bool turns = (source.transformFlags & AVIF_TRANSFORM_IROT) != 0;
    Orientation stored = Orientation::ofTag(kTagOfQuarterTurns[turns ? source.irot.angle % 4 : 0]);
    if ((source.transformFlags & AVIF_TRANSFORM_IMIR) != 0)
        (source.imir.axis == 0 ? stored.bottomToTop : stored.rightToLeft) ^= true;
    return stored;
}

}  // namespace

ImageFile decodeAvif(Bytes bytes, Reading reading) {
    const avif::DecoderPtr decoder(avifDecoderCreate());
    const avif::ImagePtr cropped(avifImageCreateEmpty());
    if (!decoder || !cropped) throw std::bad_alloc();
    // Older encoders leave out properties that the texels do not depend on.
    decoder->strictFlags = AVIF_STRICT_CLAP_VALID;
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    require(avifDecoderSetIOMemory(decoder.get(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
    require(avifDecoderParse(decoder.get()));
    const avifImage& source = *decoder->image;
    const bool hasAlpha = decoder->alphaPresent != 0;
    ImageFile file{shapeOf(source, hasAlpha)};
    applyCicp(source.colorPrimaries, source.transferCharacteristics, file);
    applyIccProfile(std::as_bytes(std::span(source.icc.data, source.icc.size)), file);
    if (reading == Reading::Header) return file;

    require(avifDecoderNextImage(decoder.get()));
    avifCropRect window{0, 0, source.width, source.height};
    if ((source.transformFlags & AVIF_TRANSFORM_CLAP) != 0 &&
        avifCropRectFromCleanApertureBox(&window, &source.clap, source.width, source.height, &decoder->diag) == 0)
        failAsDamaged(decoder->diag.error);
    require(avifImageSetViewRect(cropped.get(), &source, &window));

    file.image = shapeOf(*cropped, hasAlpha);
    allocate(file.image);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, cropped.get());
    rgb.format = hasAlpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.depth = 8 * valueBytes(file.image);
    rgb.pixels = valuesOf<uint8_t>(file.image).data();
    rgb.rowBytes = rowBytes(file.image);
    require(avifImageYUVToRGB(cropped.get(), &rgb));
    orient(file.image, orientationOf(source));
    return file;
}

}  // namespace rayloom
