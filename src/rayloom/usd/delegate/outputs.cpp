#include "rayloom/usd/delegate/outputs.h"

#include <pxr/base/gf/vec2f.h>
#include <pxr/base/gf/vec4d.h>
#include <pxr/base/gf/vec4f.h>
#include <pxr/imaging/hd/tokens.h>

#include "rayloom/usd/delegate/render_buffer.h"

namespace rayloom::usd {
namespace {

using Pixel = RenderBuffer::Pixel;

/// The film's passes, and the AOVs that are one of those in Hydra's own terms.
const std::map<TfToken, Aov>& aovsByName() {
    static const auto table = [] {
        std::map<TfToken, Aov> aovs{
            {HdAovTokens->depth, Aov::Depth}, {HdAovTokens->Neye, Aov::Normal}, {HdAovTokens->primId, Aov::Prim}};
        for (const auto& [name, aov] : passNames(&Pass::hydraName)) aovs.emplace(name, aov);
        return aovs;
    }();
    return table;
}

Pixel clearPixel(const HdRenderPassAovBinding& binding) {
    const VtValue value = binding.clearValue.IsEmpty() ? describeAov(binding.aovName).clearValue : binding.clearValue;
    const GfVec3d three = valueOr(value, GfVec3d(valueOr(value, 0.0)));
    const GfVec4d four = valueOr(value, GfVec4d(three[0], three[1], three[2], 1));
    return {four[0], four[1], four[2], four[3]};
}

/// `convert` makes a pixel from a pointer to one pixel's channels.
template <class T, class Convert>
void writeWith(FrameRenderer& renderer, Aov aov, const HdRenderPassAovBinding& binding, const GfRect2i& window,
               const Convert& convert) {
    const std::span<const T> values = renderer.read<T>(aov);
    const size_t channels = channelCount(aov);
    const Pixel clear = clearPixel(binding);
    static_cast<RenderBuffer*>(binding.renderBuffer)->write([&](uint32_t y, std::span<Pixel> pixels) {
        const int row = static_cast<int>(y) - window.GetMinY();
        for (int x = 0; std::cmp_less(x, pixels.size()); ++x) {
            const size_t index = static_cast<size_t>(row) * window.GetWidth() + (x - window.GetMinX());
            pixels[x] = window.Contains({x, static_cast<int>(y)}) ? convert(&values[index * channels], clear) : clear;
        }
    });
}

}  // namespace

std::optional<Aov> sourceOf(const TfToken& aovName) {
    const auto found = aovsByName().find(aovName);
    return found == aovsByName().end() ? std::nullopt : std::optional(found->second);
}

TfToken nameOf(Aov aov) { return TfToken(passOf(aov).hydraName); }

HdAovDescriptor describeAov(const TfToken& aovName) {
    const std::optional<Aov> aov = sourceOf(aovName);
    if (!aov) return {};
    if (holdsIds(*aov)) return {HdFormatInt32, false, VtValue(-1)};
    if (aov == Aov::Color) return {HdFormatFloat32Vec4, false, VtValue(GfVec4f(0))};
    if (aov == Aov::Depth) return {HdFormatFloat32, false, VtValue(aovName == HdAovTokens->depth ? 1.0F : 0.0F)};
    return {channelCount(*aov) == 2 ? HdFormatFloat32Vec2 : HdFormatFloat32Vec3, false, VtValue(GfVec3f(0))};
}

void writeOutput(FrameRenderer& renderer, const HdRenderPassAovBinding& binding, const OutputFrame& frame) {
    const std::optional<Aov> source = sourceOf(binding.aovName);
    if (!source) {
        return static_cast<RenderBuffer*>(binding.renderBuffer)->write([&](uint32_t, std::span<Pixel> pixels) {
            std::ranges::fill(pixels, clearPixel(binding));
        });
    }
    const Aov aov = *source;
    const auto fromFloats = [&](const auto& convert) {
        writeWith<float>(renderer, aov, binding, frame.window, convert);
    };
    const AffineD worldToView = toAffine(frame.worldToView);

    if (holdsIds(aov)) {
        writeWith<uint32_t>(
            renderer, aov, binding, frame.window,
            [&, hydras = binding.aovName == HdAovTokens->primId](const uint32_t* id, const Pixel& clear) {
                if (*id == kNone) return clear;
                return Pixel{hydras ? frame.prims[*id]->GetPrimId() : static_cast<double>(*id)};
            });
    } else if (aov == Aov::Color) {
        fromFloats([&](const float* color, const Pixel& clear) {
            const double open = frame.opaque ? 0 : 1.0 - color[3];
            return Pixel{color[0] + open * clear[0], color[1] + open * clear[1], color[2] + open * clear[2],
                         1 - open * (1 - clear[3])};
        });
    } else if (aov == Aov::Depth) {
        const double viewUnits = length(worldToView.rows[2].linear);
        const GfMatrix4d& p = frame.projection;
        fromFloats([&, clipSpace = binding.aovName == HdAovTokens->depth](const float* depth, const Pixel& clear) {
            if (*depth == kInfinity) return clear;
            const double z = -*depth * viewUnits;
            return Pixel{clipSpace ? ((z * p[2][2] + p[3][2]) / (z * p[2][3] + p[3][3]) + 1) / 2 : *depth};
        });
    } else if (binding.aovName == HdAovTokens->Neye) {
        fromFloats([&](const float* normal, const Pixel& clear) {
            const Vec3d unit = normalize(worldToView.normal({normal[0], normal[1], normal[2]}));
            return isFinite(unit) ? Pixel{unit.x, unit.y, unit.z, 1} : clear;
        });
    } else {
        fromFloats([&](const float* value, const Pixel&) {
            return Pixel{value[0], value[1], channelCount(aov) == 2 ? 0 : value[2], 1};
        });
    }
}

}  // namespace rayloom::usd
