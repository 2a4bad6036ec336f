#include "rayloom/usd/assets/image_file.h"

#include <png.h>
#include <pxr/base/gf/half.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/imaging/hio/image.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>

#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {
namespace {

/// Turns USD's own complaints into the one that the caller reports. Decoders call a want of memory damage.
[[noreturn]] void fail(TfErrorMark& complaints, const std::string& cause) {
    const bool isOutOfMemory = errno == ENOMEM;
    complaints.Clear();
    if (isOutOfMemory) throw std::bad_alloc();
    throw Error(cause);
}

void checkSize(int64_t width, int64_t height, int64_t channels) {
    // Where the reader of most formats stops.
    constexpr int64_t kMostValues = int64_t{1} << 30;
    if (max(width, height) > TextureImage::kMostTexelsASide || width * height * channels > kMostValues) {
        throw Error("it is {}x{}, and the limit is {} a side and 2^30 values in all channels", width, height,
                    TextureImage::kMostTexelsASide);
    }
}

/// USD's reader drops the low byte of a 16-bit PNG, and crashes on many a damaged one.
class Png {
public:
    explicit Png(const std::string& file) : asset_(ArGetResolver().OpenAsset(ArGetResolver().Resolve(file))) {}
    Png(const Png&) = delete;
    Png& operator=(const Png&) = delete;
    ~Png() { png_destroy_read_struct(&png_, &info_, nullptr); }

    bool isOne() const {
        std::array<png_byte, 8> header{};
        return asset_ && asset_->Read(header.data(), header.size(), 0) == header.size() &&
               png_sig_cmp(header.data(), 0, 8) == 0;
    }

    /// Gives an image with no texels yet.
    TextureImage readHeader() {
        const auto jump = [](png_structp png, png_const_charp) { png_longjmp(png, 1); };
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, jump, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) throw std::bad_alloc();
        png_set_read_fn(png_, this, [](png_structp png, png_bytep to, size_t count) {
            auto& self = *static_cast<Png*>(png_get_io_ptr(png));
            if (self.asset_->Read(to, count, self.offset_) != count) png_error(png, "short");
            self.offset_ += count;
        });
        decode([&] {
            png_read_info(png_, info_);
            png_set_expand(png_);
            png_set_swap(png_);
            png_set_interlace_handling(png_);
            png_read_update_info(png_, info_);
        });
        TextureImage image{static_cast<int32_t>(png_get_image_width(png_, info_)),
                           static_cast<int32_t>(png_get_image_height(png_, info_)), png_get_channels(png_, info_),
                           png_get_bit_depth(png_, info_) == 16 ? TexelType::Short : TexelType::Byte};
        checkSize(image.width, image.height, image.channels);
        return image;
    }

    TextureImage read() {
        TextureImage image = readHeader();
        const size_t rowBytes = png_get_rowbytes(png_, info_);
        image.texels.resize(rowBytes * image.height);
        std::vector<png_bytep> rows(image.height);
        for (size_t row = 0; row < rows.size(); ++row)
            rows[rows.size() - 1 - row] = reinterpret_cast<png_bytep>(&image.texels[row * rowBytes]);
        decode([&] {
            png_read_image(png_, rows.data());
            png_read_end(png_, nullptr);
        });
        return image;
    }

private:
    template <class Steps> void decode(const Steps& steps) {
        // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng's way to fail.
        if (setjmp(png_jmpbuf(png_)) != 0) throw Error("it is damaged");
        steps();
    }

    std::shared_ptr<ArAsset> asset_;
    size_t offset_ = 0;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
};

HioImageSharedPtr open(const std::string& file, HioImage::SourceColorSpace colorSpace) {
    TfErrorMark complaints;
    errno = 0;
    if (!ArGetResolver().Resolve(file))
        fail(complaints, file.find('\\') == std::string::npos ? "there is no such file"
                                                              : format("there is no such file: {}", kOnlySlashes));
    if (!HioImage::IsSupportedImageFile(file))
        fail(complaints, "only PNG, JPEG, EXR, HDR, BMP, TGA and AVIF can be read");
    if (Png png(file); png.isOne()) png.readHeader();
    HioImageSharedPtr image = HioImage::OpenForReading(file, 0, 0, colorSpace, true);
    if (!image) fail(complaints, "it is damaged, or is not what its name says");
    checkSize(image->GetWidth(), image->GetHeight(), HioGetComponentCount(image->GetFormat()));
    return image;
}

}  // namespace

ColorSpace detectColorSpace(const std::string& file) {
    return open(file, HioImage::Auto)->IsColorSpaceSRGB() ? ColorSpace::Srgb : ColorSpace::Linear;
}

TextureImage readImage(const std::string& file) {
    const HioImageSharedPtr source = open(file, HioImage::Raw);
    if (Png png(file); png.isOne()) return png.read();

    TextureImage image{source->GetWidth(), source->GetHeight(), HioGetComponentCount(source->GetFormat())};
    const size_t count = static_cast<size_t>(image.width) * image.height * image.channels;
    image.texels.resize(count * HioGetDataSizeOfType(source->GetFormat()));
    HioImage::StorageSpec storage;
    storage.width = image.width;
    storage.height = image.height;
    storage.format = source->GetFormat();
    storage.flipped = true;
    storage.data = image.texels.data();
    TfErrorMark complaints;
    if (!source->Read(storage)) fail(complaints, "it is damaged");

    switch (HioGetHioType(storage.format)) {
    case HioTypeUnsignedByte:
    case HioTypeUnsignedByteSRGB: image.type = TexelType::Byte; break;
    case HioTypeUnsignedShort: image.type = TexelType::Short; break;
    case HioTypeHalfFloat: {
        std::vector<std::byte> widened(count * sizeof(float));
        std::copy_n(reinterpret_cast<const GfHalf*>(image.texels.data()), count,
                    reinterpret_cast<float*>(widened.data()));
        image.texels = std::move(widened);
        [[fallthrough]];
    }
    case HioTypeFloat: image.type = TexelType::Float; break;
    default: throw Error("its channels are of a type that is not supported");
    }
    return image;
}

}  // namespace rayloom::usd
