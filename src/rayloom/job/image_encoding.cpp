#include "rayloom/job/image_encoding.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>
#include <png.h>
#include <tbb/parallel_for.h>

#include "rayloom/math/color.h"

namespace rayloom::job {

std::string encodePng(const hydra::Picture& picture, const Tone& tone) {
    const std::span<const Vec4> pixels = picture.get<Vec4>(Aov::Color);
    std::vector<uint8_t> rgb(pixels.size() * 3);
    const float gain = std::exp2(tone.stops);
    tbb::parallel_for(size_t{0}, pixels.size(), [&](size_t i) {
        const Vec3 shown = tone.curved(pixels[i].xyz() * gain);
        for (int channel = 0; channel < 3; ++channel)
            rgb[3 * i + channel] = static_cast<uint8_t>(quantize(linearToSrgb(shown[channel]), 8));
    });

    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = picture.width,
                    .height = picture.height,
                    .format = PNG_FORMAT_RGB,
                    .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    std::string bytes(size, 0);
    if (png_image_write_to_memory(&image, bytes.data(), &size, 0, rgb.data(), 0, nullptr) == 0) {
        throw Error("cannot encode the PNG: {}", static_cast<const char*>(image.message));
    }
    bytes.resize(size);
    return bytes;
}

std::string encodeExr(const hydra::Picture& picture, const std::map<std::string, std::string>& attributes) {
    Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
    Imf::Header header(static_cast<int>(picture.width), static_cast<int>(picture.height));
    for (const auto& [name, text] : attributes) header.insert(name, Imf::StringAttribute(text));

    Imf::FrameBuffer frame;
    for (const auto& [aov, bytes] : picture.outputs) {
        const Imf::PixelType type = holdsIds(aov) ? Imf::UINT : Imf::FLOAT;
        const size_t stride = size_t{4} * channelCount(aov);
        for (size_t channel = 0; channel < channelCount(aov); ++channel) {
            const char* name = std::ranges::find(kAovNames, aov, &AovNames::aov)->channels[channel];
            header.channels().insert(name, Imf::Channel(type));
            frame.insert(name, Imf::Slice::Make(type, bytes.data() + 4 * channel, header.dataWindow(), stride,
                                                stride * picture.width));
        }
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(frame);
        file.writePixels(static_cast<int>(picture.height));
    }
    return stream.str();
}

}  // namespace rayloom::job
