#include "support/image_files.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfTiledOutputPart.h>
#include <avif/avif_cxx.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <png.h>
#include <sys/mman.h>
#include <tiffio.h>
#include <turbojpeg.h>
#include <unistd.h>
#include <webp/encode.h>

#include <bit>
#include <cstring>

namespace rayloom::test {
namespace {

constexpr int kTexelCount = kCardWidth * kCardHeight;

template <class T> std::vector<T> cardValues(int channels, T one) {
    std::vector<T> values(kTexelCount * channels);
    for (int i = 0; i < kTexelCount * channels; ++i)
        values[i] = cardAt(i / channels % kCardWidth, i / channels / kCardWidth)[i % channels] * one;
    return values;
}

/// Red, green, blue and white, as 0xRRGGBB.
constexpr std::array<uint32_t, 4> kPalette{0xff0000, 0x00ff00, 0x0000ff, 0xffffff};
uint32_t indexAt(int x, int y) { return (x < kCardWidth / 2 ? 0 : 1) + (y < kCardHeight / 2 ? 0 : 2); }
uint32_t fiveBitsAt(int x, int y) { return std::array{0x7c00, 0x3e0, 0x1f, 0x7fff}[indexAt(x, y)]; }

/// Little-endian numbers of one size.
std::string words(size_t size, std::initializer_list<uint32_t> values) {
    std::string bytes;
    for (const uint32_t value : values) bytes.append(reinterpret_cast<const char*>(&value), size);
    return bytes;
}

std::string paletteBytes(size_t size) { return words(size, {kPalette[0], kPalette[1], kPalette[2], kPalette[3]}); }

/// What `at(x, y)` gives for every `step`th pixel.
template <class At> std::string eachPixel(bool fromBottom, int step, const At& at) {
    std::string bytes;
    for (int row = 0; row < kCardHeight; ++row) {
        for (int x = 0; x < kCardWidth; x += step) bytes += at(x, fromBottom ? kCardHeight - 1 - row : row);
    }
    return bytes;
}

constexpr int kHalfRow = kCardWidth / 2;

std::string bmpFile(uint32_t bits, uint32_t coding, const std::string& table, const std::string& pixels,
                    int height = kCardHeight) {
    const auto offset = static_cast<uint32_t>(54 + table.size());
    return "BM" +
           words(4, {offset + static_cast<uint32_t>(pixels.size()), 0, offset, 40, kCardWidth,
                     static_cast<uint32_t>(height)}) +
           words(2, {1, bits}) + words(4, {coding, 0, 0, 0, bits <= 8 ? 4U : 0U, 0}) + table + pixels;
}

void addBmpFiles(std::map<std::string, std::string>& files) {
    const auto plain = [](size_t size) { return [=](int x, int y) { return words(size, {kPalette[indexAt(x, y)]}); }; };
    files["bmp_24"] = bmpFile(24, 0, "", eachPixel(true, 1, plain(3)));
    files["bmp_32_from_top"] = bmpFile(32, 0, "", eachPixel(false, 1, plain(4)), -kCardHeight);
    files["bmp_bit_fields"] = bmpFile(16, 3, words(4, {0x7c00, 0x3e0, 0x1f}),
                                      eachPixel(true, 1, [](int x, int y) { return words(2, {fiveBitsAt(x, y)}); }));
    files["bmp_4"] =
        bmpFile(4, 0, paletteBytes(4), eachPixel(true, 2, [](int x, int y) { return words(1, {indexAt(x, y) * 17}); }));
    const auto runs = [](int x, int y) {
        if (x == 0) return words(1, {kHalfRow, indexAt(x, y)});
        return words(1, {0, kHalfRow}) + std::string(kHalfRow, static_cast<char>(indexAt(x, y))) +
               words(1, {0, y == 0 ? 1U : 0U});
    };
    files["bmp_runs"] = bmpFile(8, 1, paletteBytes(4), eachPixel(true, kHalfRow, runs));
}

void addTgaFiles(std::map<std::string, std::string>& files) {
    const auto header = [](uint32_t type, uint32_t bits, uint32_t descriptor) {
        const uint32_t indexed = type % 8 == 1 ? 1 : 0;
        return words(1, {0, indexed, type}) + words(2, {0, 4 * indexed}) + words(1, {24 * indexed}) +
               words(2, {0, 0, kCardWidth, kCardHeight}) + words(1, {bits, descriptor});
    };
    files["tga_32"] = header(2, 32, 8) +
                      eachPixel(true, 1, [](int x, int y) { return words(4, {kPalette[indexAt(x, y)] | 0xff000000}); });
    files["tga_16_from_top"] =
        header(2, 16, 0x20) + eachPixel(false, 1, [](int x, int y) { return words(2, {fiveBitsAt(x, y)}); });
    files["tga_palette_runs"] = header(9, 8, 0) + paletteBytes(3) + eachPixel(true, kHalfRow, [](int x, int y) {
                                    return words(1, {127 + kHalfRow, indexAt(x, y)});
                                });
}

void addHdrFiles(std::map<std::string, std::string>& files) {
    const auto header = [](char sign) {
        return fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n{}Y {} +X {}\n", sign, kCardHeight, kCardWidth);
    };
    const auto rgbe = [](int x, int y) {
        const auto [red, green, blue, alpha] = cardAt(x, y);
        return words(1, {red * 128U, green * 128U, blue * 128U, 129});
    };
    files["hdr_flat"] = header('+') + eachPixel(true, 1, rgbe);
    files["hdr_old_runs"] = header('-') + eachPixel(false, kHalfRow, [&](int x, int y) {
                                return rgbe(x, y) + words(1, {1, 1, 1, kHalfRow - 1});
                            });
    files["hdr_runs"] = header('-') + eachPixel(false, kCardWidth, [&](int, int y) {
                            std::string row = words(1, {2, 2, 0, kCardWidth});
                            for (int channel = 0; channel < 4; ++channel) {
                                row += words(1, {128 + kHalfRow}) + rgbe(0, y)[channel];
                                row += words(1, {kHalfRow}) + std::string(kHalfRow, rgbe(kHalfRow, y)[channel]);
                            }
                            return row;
                        });
}

template <class T> std::string pngFile(uint32_t format, const std::vector<T>& values) {
    png_image image{.version = PNG_IMAGE_VERSION, .width = kCardWidth, .height = kCardHeight, .format = format};
    std::string bytes(size_t{1} << 16, 0);
    size_t size = bytes.size();
    EXPECT_NE(png_image_write_to_memory(&image, bytes.data(), &size, 0, values.data(), 0, nullptr), 0);
    return bytes.substr(0, size);
}

std::string webpFile(bool lossless) {
    const std::vector<uint8_t> rgb = cardValues<uint8_t>(3, 255);
    uint8_t* data = nullptr;
    const size_t size = lossless ? WebPEncodeLosslessRGB(rgb.data(), kCardWidth, kCardHeight, 3 * kCardWidth, &data)
                                 : WebPEncodeRGB(rgb.data(), kCardWidth, kCardHeight, 3 * kCardWidth, 100, &data);
    std::string bytes(data, data + size);
    WebPFree(data);
    return bytes;
}

std::string luminanceAndChromaFile() {
    std::vector<Imf::Rgba> texels;
    for (int i = 0; i < kTexelCount; ++i) {
        const auto [red, green, blue, alpha] = cardAt(i % kCardWidth, i / kCardWidth);
        texels.emplace_back(static_cast<float>(red), static_cast<float>(green), static_cast<float>(blue));
    }
    Imf::StdOSStream stream;
    {
        Imf::RgbaOutputFile file(stream, Imf::Header(kCardWidth, kCardHeight), Imf::WRITE_YC);
        file.setFrameBuffer(texels.data(), 1, kCardWidth);
        file.writePixels(kCardHeight);
    }
    return stream.str();
}

void addExrFiles(std::map<std::string, std::string>& files) {
    for (const auto& [name, compression] : {std::pair{"none", Imf::NO_COMPRESSION},
                                            {"zip", Imf::ZIP_COMPRESSION},
                                            {"piz", Imf::PIZ_COMPRESSION},
                                            {"dwa", Imf::DWAA_COMPRESSION}}) {
        Imf::Header header = exrHeader();
        header.compression() = compression;
        files[fmt::format("exr_{}", name)] = exrFile({header});
    }
    Imf::Header mixed = exrHeader(Imf::FLOAT);
    mixed.channels().insert("Z", Imf::Channel(Imf::FLOAT));
    mixed.channels().insert("normal.X", Imf::Channel(Imf::HALF));
    mixed.setTileDescription({20, 20});
    files["exr_tiles_and_extra_channels"] = exrFile({mixed});
    Imf::Header depth(kCardWidth, kCardHeight);
    depth.channels().insert("Z", Imf::Channel(Imf::FLOAT));
    files["exr_layer_in_second_part"] = exrFile({depth, exrHeader(Imf::HALF, "ViewLayer.Combined.")});
    files["exr_luminance_and_chroma"] = luminanceAndChromaFile();
}

/// One strip or tile, of one plane or of all. Its rows are whole bytes at any depth.
std::string tiffBlock(const TiffStyle& style, int left, int top, int width, int height, int plane) {
    const int samples = style.planar || style.hasPalette ? 1 : 3;
    std::string bytes;
    std::vector<bool> bits;
    for (int i = 0; i < width * height * samples; ++i) {
        const int x = left + i / samples % width;
        const int row = top + i / samples / width;
        const int y = style.upsideDown ? kCardHeight - 1 - row : row;
        const int value = cardAt(x, y)[plane + i % samples];
        if (style.hasPalette) {
            bytes += words(1, {indexAt(x, y)});
        } else if (style.isFloat) {
            bytes += style.bits == 16 ? words(2, {value * 0x3c00U}) : words(4, {value * std::bit_cast<uint32_t>(1.0F)});
        } else {
            bits.insert(bits.end(), style.bits, value == 1);
        }
    }
    for (size_t bit = 0; bit < bits.size(); ++bit) {
        if (bit % 8 == 0) bytes += '\0';
        bytes.back() = static_cast<char>(bytes.back() << 1 | (bits[bit] ? 1 : 0));
    }
    return bytes;
}

void writeTiffTags(TIFF* tiff, const TiffStyle& style) {
    for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, int>>{
             {TIFFTAG_IMAGEWIDTH, kCardWidth},
             {TIFFTAG_IMAGELENGTH, kCardHeight},
             {TIFFTAG_SAMPLESPERPIXEL, style.hasPalette ? 1 : 3},
             {TIFFTAG_BITSPERSAMPLE, style.bits},
             {TIFFTAG_SAMPLEFORMAT, style.isFloat ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
             {TIFFTAG_PHOTOMETRIC, style.hasPalette ? PHOTOMETRIC_PALETTE : PHOTOMETRIC_RGB},
             {TIFFTAG_PLANARCONFIG, style.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
             {TIFFTAG_ORIENTATION, style.upsideDown ? ORIENTATION_BOTLEFT : ORIENTATION_TOPLEFT},
             {TIFFTAG_COMPRESSION, style.compression}})
        TIFFSetField(tiff, tag, value);
    if (style.compression == COMPRESSION_JPEG) {
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    using Levels = std::array<uint16_t, 256>;
    const std::array<Levels, 3> palette{Levels{65535, 0, 0, 65535}, {0, 65535, 0, 65535}, {0, 0, 65535, 65535}};
    if (style.hasPalette) TIFFSetField(tiff, TIFFTAG_COLORMAP, palette[0].data(), palette[1].data(), palette[2].data());
    if (!style.wrapModes.empty()) TIFFSetField(tiff, TIFFTAG_PIXAR_WRAPMODES, style.wrapModes.c_str());
}

}  // namespace

std::array<int, 4> cardAt(int x, int y) {
    const uint32_t color = kPalette[indexAt(x, y)];
    return {static_cast<int>(color >> 16 & 1), static_cast<int>(color >> 8 & 1), static_cast<int>(color & 1), 1};
}

std::string tiffFile(const TiffStyle& style) {
    const int memory = memfd_create("tiff", 0);
    TIFF* tiff = TIFFFdOpen(dup(memory), "card", style.bigEndian ? "wb" : "wl");
    writeTiffTags(tiff, style);
    // Neither fits the card evenly.
    const int width = style.tiled ? 32 : kCardWidth;
    const int height = style.tiled || style.compression == COMPRESSION_JPEG ? 16 : 10;
    if (style.tiled) TIFFSetField(tiff, TIFFTAG_TILEWIDTH, width);
    TIFFSetField(tiff, style.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height);
    uint32_t index = 0;
    for (int plane = 0; plane < (style.planar ? 3 : 1); ++plane) {
        for (int y = 0; y < kCardHeight; y += height) {
            for (int x = 0; x < kCardWidth; x += width) {
                std::string block = tiffBlock(style, x, y, width, std::min(height, kCardHeight - y), plane);
                const auto write = style.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
                EXPECT_GT(write(tiff, index++, block.data(), static_cast<tmsize_t>(block.size())), 0);
            }
        }
    }
    TIFFClose(tiff);
    std::string bytes(lseek(memory, 0, SEEK_END), 0);
    EXPECT_EQ(pread(memory, bytes.data(), bytes.size(), 0), static_cast<ssize_t>(bytes.size()));
    close(memory);
    return bytes;
}

Imf::Header exrHeader(Imf::PixelType type, const std::string& prefix) {
    Imf::Header header(kCardWidth, kCardHeight);
    for (const char* name : {"R", "G", "B"}) header.channels().insert(prefix + name, Imf::Channel(type));
    return header;
}

std::string exrFile(const std::vector<Imf::Header>& headers, const ExrValues& values) {
    const ExrValues card = [](const std::string& channel, int x, int y) {
        const size_t index = std::string_view("RGB").find(channel.back());
        return index < 3 ? static_cast<float>(cardAt(x, y)[index]) : 7.0F;
    };
    std::vector<Imf::Header> parts = headers;
    for (size_t i = 0; i < parts.size(); ++i) {
        parts[i].setName(fmt::format("part{}", i));
        parts[i].setType(parts[i].hasTileDescription() ? Imf::TILEDIMAGE : Imf::SCANLINEIMAGE);
    }
    Imf::StdOSStream stream;
    auto file = std::make_unique<Imf::MultiPartOutputFile>(stream, parts.data(), static_cast<int>(parts.size()));
    for (int index = 0; index < file->parts(); ++index) {
        const Imf::Header& header = parts[index];
        const Imath::Box2i window = header.dataWindow();
        std::map<std::string, std::string> planes;
        Imf::FrameBuffer frame;
        for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
            const Imf::PixelType type = channel.channel().type;
            std::string& plane = planes[channel.name()];
            for (int y = window.min.y; y <= window.max.y; ++y) {
                for (int x = window.min.x; x <= window.max.x; ++x) {
                    const float value = (values ? values : card)(channel.name(), x, y);
                    plane += type == Imf::HALF ? words(2, {Imath::half(value).bits()})
                                               : words(4, {std::bit_cast<uint32_t>(value)});
                }
            }
            frame.insert(channel.name(), Imf::Slice::Make(type, plane.data(), window));
        }
        if (header.hasTileDescription()) {
            Imf::TiledOutputPart part(*file, index);
            part.setFrameBuffer(frame);
            part.writeTiles(0, part.numXTiles() - 1, 0, part.numYTiles() - 1);
        } else {
            Imf::OutputPart part(*file, index);
            part.setFrameBuffer(frame);
            part.writePixels(window.size().y + 1);
        }
    }
    file.reset();
    return stream.str();
}

std::string jpegFile(bool progressive, bool cmyk, const std::string& profile) {
    tjhandle jpeg = tj3Init(TJINIT_COMPRESS);
    tj3Set(jpeg, TJPARAM_QUALITY, 100);
    tj3Set(jpeg, TJPARAM_SUBSAMP, TJSAMP_420);
    tj3Set(jpeg, TJPARAM_PROGRESSIVE, progressive ? 1 : 0);
    std::vector<unsigned char> icc(profile.begin(), profile.end());
    tj3SetICCProfile(jpeg, icc.data(), icc.size());
    unsigned char* data = nullptr;
    size_t size = 0;
    // Inverted inks with no black are the same numbers as opaque RGBA.
    EXPECT_EQ(tj3Compress8(jpeg, cardValues<uint8_t>(cmyk ? 4 : 3, 255).data(), kCardWidth, 0, kCardHeight,
                           cmyk ? TJPF_CMYK : TJPF_RGB, &data, &size),
              0);
    std::string bytes(data, data + size);
    tj3Free(data);
    tj3Destroy(jpeg);
    return bytes;
}

std::string avifFile(int bits, int quarterTurns, int transfer) {
    const avif::ImagePtr image(avifImageCreate(kCardWidth, kCardHeight, bits, AVIF_PIXEL_FORMAT_YUV444));
    image->transferCharacteristics = static_cast<avifTransferCharacteristics>(transfer);
    if (quarterTurns != 0) image->transformFlags = AVIF_TRANSFORM_IROT;
    image->irot.angle = static_cast<uint8_t>(quarterTurns);
    std::vector<uint8_t> values = cardValues<uint8_t>(4, 255);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image.get());
    rgb.depth = 8;
    rgb.pixels = values.data();
    rgb.rowBytes = 4 * kCardWidth;
    EXPECT_EQ(avifImageRGBToYUV(image.get(), &rgb), AVIF_RESULT_OK);
    const avif::EncoderPtr encoder(avifEncoderCreate());
    encoder->quality = 95;
    encoder->speed = AVIF_SPEED_FASTEST;
    avifRWData data{};
    EXPECT_EQ(avifEncoderWrite(encoder.get(), image.get(), &data), AVIF_RESULT_OK);
    std::string bytes(data.data, data.data + data.size);
    avifRWDataFree(&data);
    return bytes;
}

const std::map<std::string, std::string>& cardFiles() {
    static const std::map<std::string, std::string> all = [] {
        std::map<std::string, std::string> files{
            {"png_8", pngFile(PNG_FORMAT_RGBA, cardValues<uint8_t>(4, 255))},
            {"png_16", pngFile(PNG_FORMAT_LINEAR_RGB, cardValues<uint16_t>(3, 65535))},
            {"jpeg_baseline", jpegFile(false)},
            {"jpeg_progressive", jpegFile(true)},
            {"jpeg_cmyk", jpegFile(false, true)},
            {"tiff_8", tiffFile({})},
            {"tiff_12_upside_down", tiffFile({.bits = 12, .upsideDown = true})},
            {"tiff_16_planar_lzw",
             tiffFile({.bits = 16, .planar = true, .compression = COMPRESSION_LZW, .bigEndian = true})},
            {"tiff_32_packbits", tiffFile({.bits = 32, .compression = COMPRESSION_PACKBITS})},
            {"tiff_half_tiles",
             tiffFile({.bits = 16, .isFloat = true, .tiled = true, .compression = COMPRESSION_ADOBE_DEFLATE})},
            {"tiff_float_planar_tiles",
             tiffFile({.bits = 32, .isFloat = true, .tiled = true, .planar = true, .bigEndian = true})},
            {"tiff_jpeg", tiffFile({.compression = COMPRESSION_JPEG})},
            {"tiff_palette_upside_down", tiffFile({.upsideDown = true, .hasPalette = true})},
            {"webp_lossless", webpFile(true)},
            {"webp_lossy", webpFile(false)},
            {"avif_8", avifFile(8)},
            {"avif_10", avifFile(10)}};
        for (const auto add : {addBmpFiles, addTgaFiles, addHdrFiles, addExrFiles}) add(files);
        return files;
    }();
    return all;
}

}  // namespace rayloom::test
