// Hydra's AOVs, and the conventions that they follow.
#pragma once

#include <pxr/base/gf/rect2i.h>
#include <pxr/imaging/hd/aov.h>
#include <pxr/imaging/hd/rprim.h>

#include "rayloom/render/frame_renderer.h"
#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// The renderer's output that a Hydra AOV is made from. Nothing for one that is not supported.
std::optional<Aov> sourceOf(const TfToken& aovName);
/// The Hydra AOV that is this output as it stands.
TfToken nameOf(Aov aov);
HdAovDescriptor describeAov(const TfToken& aovName);

struct OutputFrame {
    /// The part of the buffers that is rendered, with y going down.
    GfRect2i window;
    GfMatrix4d worldToView, projection;
    /// By object id.
    std::span<const HdRprim* const> prims;
    /// Whether every pixel counts as covered, as by a dome.
    bool opaque;
};

/// Reads one output back from the device into the binding's buffer.
void writeOutput(FrameRenderer& renderer, const HdRenderPassAovBinding& binding, const OutputFrame& frame);

}  // namespace rayloom::usd
