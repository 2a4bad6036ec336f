#include "rayloom/usd/assets/texture_file.h"

#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/ar/asset.h>
#include <pxr/usd/ar/resolver.h>

#include "rayloom/image/color_conversion.h"
#include "rayloom/image/cube_map.h"
#include "rayloom/usd/assets/color_space.h"

namespace rayloom::usd {

bool TextureFile::locate(const TextureRequest& request, FileFinder& finder) {
    if (const ArResolvedPath exact = ArGetResolver().Resolve(request.file)) {
        paths_ = {exact};
    } else {
        paths_ = finder.find(request.anchored.empty() ? request.file : request.anchored);
        isMisspelt_ = true;
    }
    return !paths_.empty();
}

ImageFile TextureFile::decode(Reading reading) const {
    TfErrorMark complaints;
    errno = 0;
    const std::shared_ptr<ArAsset> asset = ArGetResolver().OpenAsset(ArResolvedPath(paths_.front()));
    const size_t size = asset ? asset->GetSize() : 0;
    const std::shared_ptr<const char> bytes = size > 0 ? asset->GetBuffer() : nullptr;
    const bool isOutOfMemory = errno == ENOMEM;
    complaints.Clear();
    if (!bytes && isOutOfMemory) throw std::bad_alloc();
    if (!bytes) throw Error(asset && size == 0 ? "it is damaged: it is empty" : "it cannot be opened");
    return decodeImage(std::as_bytes(std::span(bytes.get(), size)), reading);
}

ColorEncoding TextureFile::chooseEncoding(const TextureRequest& request, const ImageFile& header) {
    const std::optional<ColorEncoding> authored = findColorSpace(request.colorSpace, problems_);
    if (request.use == TextureUse::Data) return {authored ? authored->transfer : kLinearTransfer, std::nullopt};
    if (!authored && !header.unreadEncoding.empty())
        problems_.push_back(format("the {} of texture '{}' is ignored", header.unreadEncoding, paths_.front()));
    ColorEncoding encoding = authored.value_or(header.encoding);
    // Grey is grey in every gamut.
    if (header.image.channels < 3) encoding.primaries.reset();
    return encoding;
}

void TextureFile::readHeader(const TextureRequest& request) {
    if (paths_.empty()) throw Error("there is no such file");
    if (paths_.size() > 1) throw Error("in another letter case, it could be '{}' or '{}'", paths_[0], paths_[1]);
    if (isMisspelt_) {
        problems_.push_back(format("texture '{}' is taken to be '{}': its path has backslashes or another letter case",
                                   request.file, paths_.front()));
    }
    const ImageFile header = decode(Reading::Header);
    wraps_ = {header.wrapS, header.wrapT};
    unfoldsCube_ = header.isCubeMap && request.use == TextureUse::Light;

    const ColorTransform transform(chooseEncoding(request, header), renderingPrimaries(request.renderingSpace));
    const std::optional<ColorSpace> decoding = kernelDecoding(transform);
    key_ = {(unfoldsCube_ ? "lat-long of " : "") + paths_.front(), decoding.value_or(ColorSpace::Linear)};
    if (decoding) return;
    conversion_ = transform;
    const Affine matrix = transform.matrix().value_or(Affine::identity());
    key_.first += format(" from {} {} by ", transform.transfer().gamma, transform.transfer().offset);
    key_.first.append(reinterpret_cast<const char*>(&matrix), sizeof matrix);
}

TextureImage TextureFile::readTexels() {
    ImageFile file = decode(Reading::Everything);
    for (const std::string& doubt : file.doubts)
        problems_.push_back(format("texture '{}' is drawn, but {}", paths_.front(), doubt));
    if (unfoldsCube_ && file.isCubeMap) file.image = cubeToLatLong(std::move(file.image));
    return conversion_ ? convertColors(std::move(file.image), *conversion_) : std::move(file.image);
}

}  // namespace rayloom::usd
