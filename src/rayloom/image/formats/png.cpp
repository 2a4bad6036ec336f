#include <png.h>

#include <cstring>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"

namespace rayloom {
namespace {

class PngDecoder {
public:
    explicit PngDecoder(Bytes bytes)
        : rest_(bytes),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, onError, onWarning)),
          info_(png_create_info_struct(png_)) {}
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

    ImageFile readHeader() {
        if (info_ == nullptr) throw std::bad_alloc();
        guarded([&] {
            png_set_read_fn(png_, this, onRead);
            png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
            png_read_info(png_, info_);
            png_set_expand(png_);
            png_set_swap(png_);
            png_set_interlace_handling(png_);
            png_read_update_info(png_, info_);
        });
        ImageFile file{checkedImage(png_get_image_width(png_, info_), png_get_image_height(png_, info_),
                                    png_get_channels(png_, info_),
                                    png_get_bit_depth(png_, info_) == 16 ? TexelType::Short : TexelType::Byte)};
        readEncoding(file);
        return file;
    }

    void readTexels(TextureImage& image) {
        allocate(image);
        std::vector<png_bytep> rows(image.height);
        for (size_t row = 0; row < rows.size(); ++row)
            rows[rows.size() - 1 - row] = reinterpret_cast<png_bytep>(&image.texels[row * rowBytes(image)]);
        guarded([&] {
            png_read_image(png_, rows.data());
            png_read_end(png_, nullptr);
        });
    }

private:
    /// The chunks, from the weakest to the strongest.
    void readEncoding(ImageFile& file) const {
        // As in usdview, 16 bits of colour are sRGB too.
        if (file.image.channels >= 3) file.encoding.transfer = kSrgbTransfer;
        if (double gamma = 0; png_get_gAMA(png_, info_, &gamma) != 0) {
            // Programs write 1/2.2 when they mean sRGB.
            const bool isSrgb = std::fabs(gamma - 1 / 2.2) < 0.01;
            file.encoding.transfer = isSrgb ? kSrgbTransfer : TransferFunction{static_cast<float>(1 / gamma)};
        }
        if (std::array<double, 8> xy{};
            png_get_cHRM(png_, info_, &xy[6], &xy[7], &xy[0], &xy[1], &xy[2], &xy[3], &xy[4], &xy[5]) != 0) {
            const auto at = [&](int i) { return Vec2{static_cast<float>(xy[i]), static_cast<float>(xy[i + 1])}; };
            file.encoding.primaries = {at(0), at(2), at(4), at(6)};
        }
        if (png_get_valid(png_, info_, PNG_INFO_sRGB) != 0) file.encoding = {kSrgbTransfer};

        if (std::array<png_byte, 4> codes{}; png_get_cICP(png_, info_, &codes[0], &codes[1], &codes[2], &codes[3]) != 0)
            return applyCicp(codes[0], codes[1], file);
        png_charp name = nullptr;
        png_bytep profile = nullptr;
        png_uint_32 size = 0;
        png_get_iCCP(png_, info_, &name, nullptr, &profile, &size);
        applyIccProfile(std::as_bytes(std::span(profile, size)), file);
    }

    template <class Steps> void guarded(const Steps& steps) {
        // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng's way to fail.
        if (setjmp(png_jmpbuf(png_)) != 0) failAsDamaged(cause_.data());
        steps();
    }

    static void onError(png_structp png, png_const_charp message) {
        auto& cause = static_cast<PngDecoder*>(png_get_error_ptr(png))->cause_;
        std::snprintf(cause.data(), cause.size(), "%s", message);
        png_longjmp(png, 1);
    }

    /// A failed checksum of the texels is only a warning to libpng. Its others are about metadata.
    static void onWarning(png_structp png, png_const_charp message) {
        if (std::strstr(message, "IDAT: incorrect") != nullptr) onError(png, message);
    }

    static void onRead(png_structp png, png_bytep to, size_t count) {
        ByteReader& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
        if (count > rest.left()) png_error(png, "it ends early");
        std::memcpy(to, rest.take(count).data(), count);
    }

    ByteReader rest_;
    std::array<char, 200> cause_{};
    png_structp png_;
    png_infop info_;
};

}  // namespace

ImageFile decodePng(Bytes bytes, Reading reading) {
    PngDecoder decoder(bytes);
    ImageFile file = decoder.readHeader();
    if (reading == Reading::Everything) decoder.readTexels(file.image);
    return file;
}

}  // namespace rayloom
