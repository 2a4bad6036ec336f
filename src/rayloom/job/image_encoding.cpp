#include "rayloom/job/image_encoding.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>
#include <png.h>
#include <tbb/task_arena.h>
#include <zlib.h>

#include "rayloom/device/parallel.h"
#include "rayloom/image/color_encoding.h"
#include "rayloom/math/color.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom::job {
namespace {

bool compress(std::span<const std::byte> rgb, uint32_t width, uint32_t height, std::string& bytes) {
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const ScopeExit destroy([&] { png_destroy_write_struct(&png, &info); });
    if (info == nullptr ||
        setjmp(png_jmpbuf(png)) != 0)  // NOLINT(modernize-avoid-setjmp-longjmp): libpng's way to fail.
        return false;
    const auto append = [](png_structp from, png_bytep data, size_t count) {
        static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(data), count);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_IHDR(png, info, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    // Noise seldom repeats, so searching for matches takes most of the time and saves nothing.
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (size_t row = 0; row < height; ++row)
        png_write_row(png, reinterpret_cast<png_const_bytep>(&rgb[3 * row * width]));
    png_write_end(png, info);
    return true;
}

}  // namespace

std::string encodePng(const usd::Image& picture, const std::string& colorSpace, const Tone& tone) {
    const ColorTransform toRec709({kLinearTransfer, renderingPrimaries(colorSpace)}, kRec709);
    const std::span<const Vec4> pixels = picture.get<Vec4>(Aov::Color);
    HostBytes rgb(pixels.size() * 3);
    const float gain = std::exp2(tone.stops);
    forEachIndex(pixels.size(), [&](size_t i) {
        const Vec3 shown = tone.curved(toRec709.changeGamut(pixels[i].xyz()) * gain);
        for (int channel = 0; channel < 3; ++channel)
            rgb[3 * i + channel] = static_cast<std::byte>(quantize(linearToSrgb(shown[channel]), 8));
    });

    std::string bytes;
    // Far more than a PNG can take, so that appending never throws through libpng.
    bytes.reserve(rgb.size() + rgb.size() / 4 + size_t{8} * picture.height + 4096);
    if (!compress(rgb, picture.width, picture.height, bytes)) throw OutOfMemory("out of memory for the PNG");
    return bytes;
}

std::string encodeExr(const usd::Image& picture, const std::string& colorSpace,
                      const std::map<std::string, std::string>& attributes) {
    Imf::setGlobalThreadCount(tbb::this_task_arena::max_concurrency());
    Imf::Header header(static_cast<int>(picture.width), static_cast<int>(picture.height));
    for (const auto& [name, text] : attributes) header.insert(name, Imf::StringAttribute(text));
    const auto [red, green, blue, white] = renderingPrimaries(colorSpace);
    Imf::addChromaticities(header, {{red.x, red.y}, {green.x, green.y}, {blue.x, blue.y}, {white.x, white.y}});

    Imf::FrameBuffer frame;
    for (const auto& [aov, bytes] : picture.outputs) {
        const Imf::PixelType type = holdsIds(aov) ? Imf::UINT : Imf::FLOAT;
        const size_t stride = size_t{4} * channelCount(aov);
        for (size_t channel = 0; channel < channelCount(aov); ++channel) {
            const char* name = passOf(aov).exrChannels[channel];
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
