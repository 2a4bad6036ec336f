// What a stage says about how it is to be rendered.
#pragma once

#include <pxr/imaging/cameraUtil/framing.h>
#include <pxr/usd/usd/attribute.h>
#include <pxr/usd/usd/stage.h>

#include "rayloom/usd/session/refinement.h"
#include "rayloom/usd/stage/stage.h"

namespace rayloom::usd {

/// From the stage's RenderSettings and its first product. Unset where they say nothing.
struct StageDefaults {
    SdfPath camera;
    std::optional<Size> size;
    float pixelAspect = 1;
    GfRange2f dataWindow{{0, 0}, {1, 1}};
    CameraUtilConformWindowPolicy conform = CameraUtilFit;
    TfTokenVector renderTags;
    UsdAttribute productName;
    bool blursMotion = true;
    /// Of outputs that are not made.
    std::vector<std::string> warnings;
    Options options;
};

StageDefaults readDefaults(const UsdStageRefPtr& stage);

View chooseView(const UsdStageRefPtr& stage, const StageDefaults& defaults, const SdfPathVector& cameras,
                const ViewRequest& request, UsdTimeCode time);
CameraUtilFraming framingOf(const StageDefaults& defaults, Size size);
CameraPath cameraPathOf(const UsdStageRefPtr& stage, const View& view);
/// A warning for each thing that the stage asks of this view's picture, and does not get.
std::vector<std::string> findUnrendered(const UsdStageRefPtr& stage, const StageDefaults& defaults, const View& view,
                                        bool hasMotion);

/// A camera for a stage that has none.
struct FreeCamera {
    GfMatrix4d worldToView, projection;
};

/// Looks at the whole of `bounds`, which are relative to `origin`, from the front, a little from the right and from
/// above.
FreeCamera frameBounds(bool zUp, const Box& bounds, Vec3 origin, Size size);

}  // namespace rayloom::usd
