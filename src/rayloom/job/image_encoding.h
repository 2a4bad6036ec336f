#pragma once

#include "rayloom/job/tone.h"
#include "rayloom/usd/stage/stage.h"

namespace rayloom::job {

/// The colour alone, as 8-bit sRGB. `colorSpace` names the one that the picture was rendered in.
std::string encodePng(const usd::Image& picture, const std::string& colorSpace, const Tone& tone);

/// Every output, without loss. The header has the chromaticities of `colorSpace`, and `attributes` as text.
std::string encodeExr(const usd::Image& picture, const std::string& colorSpace,
                      const std::map<std::string, std::string>& attributes);

}  // namespace rayloom::job
