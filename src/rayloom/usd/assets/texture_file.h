#pragma once

#include "rayloom/image/image_file.h"
#include "rayloom/usd/assets/file_finder.h"
#include "rayloom/usd/assets/texture_request.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

/// One image file as a request wants it, on its way into the scene. Each step throws the cause of its failure.
class TextureFile {
public:
    /// Whether there is any such file, wherever USD's resolver finds it, USDZ packages included.
    bool locate(const TextureRequest& request, FileFinder& finder);
    /// Settles `key` and `wraps`.
    void readHeader(const TextureRequest& request);
    TextureImage readTexels();

    /// Files with equal keys give equal texels.
    using Key = std::pair<std::string, ColorSpace>;
    const Key& key() const { return key_; }
    std::array<Wrap, 2> wraps() const { return wraps_; }
    const Problems& problems() const { return problems_; }

private:
    ImageFile decode(Reading reading) const;
    ColorEncoding chooseEncoding(const TextureRequest& request, const ImageFile& header);

    std::vector<std::string> paths_;
    bool isMisspelt_ = false;
    bool unfoldsCube_ = false;
    /// What the kernels cannot do as they read.
    std::optional<ColorTransform> conversion_;
    Key key_;
    std::array<Wrap, 2> wraps_{Wrap::Black, Wrap::Black};
    Problems problems_;
};

}  // namespace rayloom::usd
