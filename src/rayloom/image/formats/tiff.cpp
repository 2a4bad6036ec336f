// TIFF, and TX, which is a tiled TIFF whose first image is the finest mip level.
#include <half.h>
#include <tiffio.h>

#include <cstring>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"

namespace rayloom {
namespace {

/// libtiff over bytes in memory, with its complaints kept from the terminal.
class TiffFile {
public:
    explicit TiffFile(Bytes bytes) : bytes_(bytes) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                       TIFFOpenOptionsFree);
        if (!options) throw std::bad_alloc();
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onComplaint<true>, this);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), onComplaint<false>, this);
        tiff_.reset(TIFFClientOpenExt(
            "texture", "r", this, onRead, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, onSeek,
            [](thandle_t) { return 0; }, [](thandle_t self) { return toff_t{of(self).bytes_.size()}; }, nullptr,
            nullptr, options.get()));
        check(tiff_ != nullptr);
        isOpen_ = true;
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return tiff_.get(); }

    template <class T> T field(ttag_t tag) const {
        T value{};
        TIFFGetFieldDefaulted(get(), tag, &value);
        return value;
    }

    std::string_view text(ttag_t tag) const {
        const char* value = nullptr;
        return TIFFGetField(get(), tag, &value) != 0 && value != nullptr ? value : "";
    }

    void check(bool succeeded) const {
        if (!succeeded || damage_[0] != 0) failAsDamaged(damage_[0] != 0 ? damage_.data() : "it ends early");
    }

private:
    static TiffFile& of(void* self) { return *static_cast<TiffFile*>(self); }

    /// Warnings about tags are harmless, unless the tag is cut off. Those about texels are not, unless they are about
    /// an old style.
    template <bool IsError>
    static int onComplaint(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* pattern, va_list values) {
        const auto says = [&](const char* words) { return std::strstr(pattern, words) != nullptr; };
        const bool isStyle = says("ld-style") || says("JPEG strip size exceeds");
        auto& damage = of(self).damage_;
        if (damage[0] == 0 && (IsError || says("IO error") || (of(self).isOpen_ && !isStyle)))
            std::vsnprintf(damage.data(), damage.size(), pattern, values);
        return 1;
    }

    static tmsize_t onRead(thandle_t self, void* to, tmsize_t wanted) {
        TiffFile& file = of(self);
        const size_t count = copyAt(file.bytes_, file.position_, wanted, to);
        file.position_ += count;
        return static_cast<tmsize_t>(count);
    }

    static toff_t onSeek(thandle_t self, toff_t offset, int from) {
        TiffFile& file = of(self);
        return file.position_ = offset + (from == SEEK_CUR   ? file.position_
                                          : from == SEEK_END ? file.bytes_.size()
                                                             : 0);
    }

    Bytes bytes_;
    toff_t position_ = 0;
    bool isOpen_ = false;
    std::array<char, 200> damage_{};
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// The numbers in a row of a strip or a tile.
struct SampleFormat {
    uint16_t bits;
    uint16_t kind;
    bool zeroIsWhite;

    bool isFloat() const { return kind == SAMPLEFORMAT_IEEEFP; }
    bool isSupported() const {
        if (isFloat()) return bits == 16 || bits == 32 || bits == 64;
        if (kind == SAMPLEFORMAT_INT) return bits == 8 || bits == 16 || bits == 32;
        return (kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID) && (bits <= 16 || bits == 32);
    }
    TexelType texelType() const {
        if (isFloat() || kind == SAMPLEFORMAT_INT || bits > 16) return TexelType::Float;
        return bits > 8 ? TexelType::Short : TexelType::Byte;
    }

    /// Whole numbers come out from 0, or -1, to 1.
    float at(const std::byte* row, size_t index) const {
        const auto load = [&]<class T>(T value) {
            std::memcpy(&value, row + index * sizeof(T), sizeof(T));
            return static_cast<double>(value);
        };
        double value = 0;
        if (isFloat()) {
            value = bits == 64   ? load(0.0)
                    : bits == 32 ? load(0.0F)
                                 : imath_half_to_float(static_cast<uint16_t>(load(uint16_t{})));
        } else if (kind == SAMPLEFORMAT_INT) {
            value = bits == 32 ? load(int32_t{}) : bits == 16 ? load(int16_t{}) : load(int8_t{});
            value /= static_cast<double>((uint64_t{1} << (bits - 1)) - 1);
        } else {
            value = bits == 32 ? load(uint32_t{}) : bits == 16 ? load(uint16_t{}) : packedAt(row, index);
            value /= static_cast<double>((uint64_t{1} << bits) - 1);
        }
        return static_cast<float>(value);
    }

    uint32_t packedAt(const std::byte* row, size_t index) const {
        uint32_t value = 0;
        for (size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
            value = value << 1 | (static_cast<uint32_t>(row[bit / 8]) >> (7 - bit % 8) & 1);
        return value;
    }
};

/// Copies one channel of a row, from every `step`th sample.
template <class T>
void copyChannel(const SampleFormat& format, const std::byte* row, size_t first, size_t step, bool inverts,
                 size_t count, T* out, size_t channels) {
    const bool isSame = format.bits == 8 * sizeof(T) && format.isFloat() == std::is_floating_point_v<T> && !inverts;
    for (size_t x = 0; x < count; ++x, out += channels) {
        const size_t index = first + x * step;
        if (isSame) {
            std::memcpy(out, row + index * sizeof(T), sizeof(T));
            continue;
        }
        const float value = inverts ? 1 - format.at(row, index) : format.at(row, index);
        if constexpr (std::is_integral_v<T>) {
            *out = static_cast<T>(quantize(value, 8 * sizeof(T)));
        } else {
            *out = value;
        }
    }
}

/// Strips are tiles as wide as the image.
struct Blocks {
    bool tiled;
    bool planar;
    size_t samples;
    size_t width, height;
};

Blocks blocksOf(const TiffFile& tiff, const TextureImage& image) {
    const bool tiled = TIFFIsTiled(tiff.get()) != 0;
    const auto samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const TextureImage block =
        checkedImage(tiled ? tiff.field<uint32_t>(TIFFTAG_TILEWIDTH) : image.width,
                     tiled ? tiff.field<uint32_t>(TIFFTAG_TILELENGTH)
                           : min<uint32_t>(tiff.field<uint32_t>(TIFFTAG_ROWSPERSTRIP), image.height),
                     samples, image.type);
    if (tiff.field<uint32_t>(TIFFTAG_TILEDEPTH) > 1) throw Error("a volume cannot be a texture");
    return {tiled, tiff.field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE, samples,
            static_cast<size_t>(block.width), static_cast<size_t>(block.height)};
}

template <class T>
void readSamples(const TiffFile& tiff, const Blocks& blocks, const SampleFormat& format, TextureImage& image) {
    const size_t step = blocks.planar ? 1 : blocks.samples;
    const size_t stride = (blocks.width * step * format.bits + 7) / 8;
    const size_t channels = image.channels;
    const size_t width = image.width;
    const size_t height = image.height;
    HostBytes block(stride * blocks.height);
    const auto read = [&](size_t x, size_t y, uint16_t plane, size_t rows) {
        TIFF* file = tiff.get();
        const auto size = static_cast<tmsize_t>(blocks.tiled ? block.size() : rows * stride);
        tiff.check(size == (blocks.tiled
                                ? TIFFReadEncodedTile(file, TIFFComputeTile(file, x, y, 0, plane), block.data(), size)
                                : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, plane), block.data(), size)));
    };
    for (size_t y = 0; y < height; y += blocks.height) {
        for (size_t x = 0; x < width; x += blocks.width) {
            const size_t rows = min(blocks.height, height - y);
            for (size_t channel = 0; channel < channels; ++channel) {
                if (channel == 0 || blocks.planar) read(x, y, channel, rows);
                for (size_t row = 0; row < rows; ++row) {
                    copyChannel(format, &block[row * stride], blocks.planar ? 0 : channel, step,
                                format.zeroIsWhite && channel == 0, min(blocks.width, width - x),
                                &valuesOf<T>(image)[((y + row) * width + x) * channels + channel], channels);
                }
            }
        }
    }
}

void readMetadata(const TiffFile& tiff, ImageFile& file) {
    uint32_t size = 0;
    const std::byte* profile = nullptr;
    if (TIFFGetField(tiff.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0) applyIccProfile({profile, size}, file);
    applyWrapModes(tiff.text(TIFFTAG_PIXAR_WRAPMODES), file);
    if (tiff.text(TIFFTAG_PIXAR_TEXTUREFORMAT).starts_with("CubeFace"))
        file.doubts.emplace_back("its cube faces are read as one flat image");
}

}  // namespace

ImageFile decodeTiff(Bytes bytes, Reading reading) {
    const TiffFile tiff(bytes);
    uint16_t model = 0;
    if (TIFFGetField(tiff.get(), TIFFTAG_PHOTOMETRIC, &model) == 0) failAsDamaged("it has no colour model");
    const int samples = tiff.field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
    const SampleFormat format{tiff.field<uint16_t>(TIFFTAG_BITSPERSAMPLE), tiff.field<uint16_t>(TIFFTAG_SAMPLEFORMAT),
                              model == PHOTOMETRIC_MINISWHITE};
    const bool isGrey = model == PHOTOMETRIC_MINISBLACK || model == PHOTOMETRIC_MINISWHITE;
    // Palettes, inks, YCbCr and Lab are left to libtiff, which gives 8-bit RGBA.
    const bool isPlain = isGrey || (model == PHOTOMETRIC_RGB && samples >= 3);
    if (!format.isSupported() || model == PHOTOMETRIC_LOGL || model == PHOTOMETRIC_LOGLUV)
        throw Error("its samples are of a type that cannot be read");
    ImageFile file =
        untaggedFile(checkedImage(tiff.field<uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.field<uint32_t>(TIFFTAG_IMAGELENGTH),
                                  isPlain ? min(samples, 4) : 4, isPlain ? format.texelType() : TexelType::Byte));
    TextureImage& image = file.image;
    const Blocks blocks = blocksOf(tiff, image);
    readMetadata(tiff, file);
    if (reading == Reading::Header) return file;

    allocate(image);
    const auto orientation = tiff.field<uint16_t>(TIFFTAG_ORIENTATION);
    if (!isPlain) {
        tiff.check(TIFFReadRGBAImageOriented(tiff.get(), image.width, image.height, valuesOf<uint32_t>(image).data(),
                                             orientation, 1) != 0);
    } else {
        constexpr std::array kReaders{readSamples<uint8_t>, readSamples<uint16_t>, readSamples<float>};
        kReaders[static_cast<size_t>(image.type)](tiff, blocks, format, image);
    }
    orient(image, Orientation::ofTag(orientation));
    return file;
}

}  // namespace rayloom
