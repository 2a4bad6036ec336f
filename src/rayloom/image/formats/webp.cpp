#include <webp/decode.h>
#include <webp/demux.h>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"

namespace rayloom {
namespace {

void check(VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) failAsDamaged("it ends early");
    if (status != VP8_STATUS_OK) failAsDamaged("it is no valid WebP");
}

}  // namespace

ImageFile decodeWebp(Bytes bytes, Reading reading) {
    const WebPData data{reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
    WebPDecoderConfig config;
    if (WebPInitDecoderConfig(&config) == 0) throw Error("libwebp is not the one that Rayloom was built with");
    check(WebPGetFeatures(data.bytes, data.size, &config.input));
    if (config.input.has_animation != 0) throw Error("an animated WebP cannot be read");
    const bool hasAlpha = config.input.has_alpha != 0;
    ImageFile file =
        untaggedFile(checkedImage(config.input.width, config.input.height, hasAlpha ? 4 : 3, TexelType::Byte));

    const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&data), WebPDemuxDelete);
    if (!chunks) failAsDamaged("its chunks are not whole");
    if (WebPChunkIterator profile; WebPDemuxGetChunk(chunks.get(), "ICCP", 1, &profile) != 0)
        applyIccProfile(std::as_bytes(std::span(profile.chunk.bytes, profile.chunk.size)), file);
    if (reading == Reading::Header) return file;

    allocate(file.image);
    config.options.flip = 1;
    config.output.colorspace = hasAlpha ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = {valuesOf<uint8_t>(file.image).data(), static_cast<int>(rowBytes(file.image)),
                            file.image.texels.size()};
    check(WebPDecode(data.bytes, data.size, &config));
    return file;
}

}  // namespace rayloom
