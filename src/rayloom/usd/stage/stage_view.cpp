#include "rayloom/usd/stage/stage_view.h"

#include <pxr/base/gf/frustum.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdRender/product.h>
#include <pxr/usd/usdRender/settings.h>
#include <pxr/usd/usdRender/var.h>

#include "rayloom/usd/reader/attributes.h"
#include "rayloom/usd/reader/render_settings.h"
#include "rayloom/usd/session/settings.h"

namespace rayloom::usd {
namespace {

CameraUtilConformWindowPolicy conformPolicyOf(const TfToken& name) {
    if (name == UsdRenderTokens->cropAperture) return CameraUtilCrop;
    if (name == UsdRenderTokens->adjustApertureWidth) return CameraUtilMatchVertically;
    if (name == UsdRenderTokens->adjustApertureHeight) return CameraUtilMatchHorizontally;
    return name == UsdRenderTokens->adjustPixelAspectRatio ? CameraUtilDontConform : CameraUtilFit;
}

/// Takes what the settings, or a product, have authored.
void overlay(const UsdRenderSettingsBase& source, StageDefaults& defaults) {
    const auto authored = [](const UsdAttribute& attribute, auto& value) {
        return attribute.HasAuthoredValue() && attribute.Get(&value, UsdTimeCode::EarliestTime());
    };
    if (SdfPathVector cameras; source.GetCameraRel().GetForwardedTargets(&cameras) && !cameras.empty())
        defaults.camera = cameras.front();
    if (GfVec2i size; authored(source.GetResolutionAttr(), size))
        defaults.size = {static_cast<uint32_t>(max(0, size[0])), static_cast<uint32_t>(max(0, size[1]))};
    if (float aspect = 0; authored(source.GetPixelAspectRatioAttr(), aspect) && aspect > 0)
        defaults.pixelAspect = aspect;
    if (GfVec4f window; authored(source.GetDataWindowNDCAttr(), window))
        defaults.dataWindow = {{window[0], window[1]}, {window[2], window[3]}};
    if (TfToken policy; authored(source.GetAspectRatioConformPolicyAttr(), policy))
        defaults.conform = conformPolicyOf(policy);
    if (bool off = false; authored(source.GetDisableDepthOfFieldAttr(), off)) defaults.options.depthOfField = !off;
    if (bool off = false;
        authored(source.GetDisableMotionBlurAttr(), off) || authored(source.GetInstantaneousShutterAttr(), off))
        defaults.blursMotion = !off;
}

void warnOfVars(const UsdRenderProduct& product, std::vector<std::string>& warnings) {
    const std::set<std::string> colors{"",  "color", "rgb",      "rgba",     "ci",  "c",      "beauty",
                                       "a", "alpha", "ldrcolor", "hdrcolor", "c.*", "c.*[lo]"};
    SdfPathVector paths;
    product.GetOrderedVarsRel().GetForwardedTargets(&paths);
    for (const SdfPath& path : paths) {
        const UsdRenderVar var(product.GetPrim().GetStage()->GetPrimAtPath(path));
        const VtValue source = var ? valueAt(var.GetSourceNameAttr(), UsdTimeCode::EarliestTime()) : VtValue();
        if (!colors.contains(TfStringToLowerAscii(valueOr<std::string>(source, ""))))
            warnings.push_back(path.GetString() +
                               ": it is not written: RenderVars are not supported, but --aov adds channels");
    }
}

SdfPath findCamera(const UsdStageRefPtr& stage, const SdfPathVector& cameras, const std::string& wanted) {
    SdfPathVector named;
    std::ranges::copy_if(cameras, std::back_inserter(named),
                         [&](const SdfPath& path) { return path.GetName() == wanted || path.GetString() == wanted; });
    if (named.size() == 1) return named.front();

    constexpr size_t kMostListed = 8;
    std::vector<std::string> choices;
    for (const SdfPath& path : named.empty() ? cameras : named) {
        if (choices.size() <= kMostListed) choices.push_back(choices.size() < kMostListed ? path.GetString() : "...");
    }
    const std::string list = choices.empty() ? "it has no cameras" : "choose from " + TfStringJoin(choices, ", ");
    throw Error("'{}' has {} camera '{}': {}", stage->GetRootLayer()->GetIdentifier(),
                named.empty() ? "no" : "more than one", wanted, list);
}

}  // namespace

StageDefaults readDefaults(const UsdStageRefPtr& stage) {
    StageDefaults defaults{.renderTags = {HdRenderTagTokens->geometry, HdRenderTagTokens->render},
                           .options = {.opaqueDomes = false}};
    const UsdRenderSettings settings = findRenderSettings(stage);
    if (!settings) return defaults;

    overlay(settings, defaults);
    if (SdfPathVector products; settings.GetProductsRel().GetForwardedTargets(&products) && !products.empty()) {
        if (const UsdRenderProduct product(stage->GetPrimAtPath(products.front())); product) {
            overlay(product, defaults);
            defaults.productName = product.GetProductNameAttr();
            warnOfVars(product, defaults.warnings);
        }
        for (const SdfPath& path : std::span(products).subspan(1))
            defaults.warnings.push_back(path.GetString() + ": it is not written: only the first RenderProduct is");
    }
    if (!GfRange2f({0, 0}, {1, 1}).Contains(defaults.dataWindow))
        defaults.warnings.push_back(settings.GetPath().GetString() +
                                    ": its dataWindowNDC is cut to the picture: overscan is not supported");
    if (VtTokenArray purposes; settings.GetIncludedPurposesAttr().Get(&purposes) && !purposes.empty()) {
        defaults.renderTags.assign(purposes.cbegin(), purposes.cend());
        std::ranges::replace(defaults.renderTags, UsdGeomTokens->default_, HdRenderTagTokens->geometry);
    }
    const auto valueOf = [&](const TfToken& key) {
        VtValue value;
        if (const UsdAttribute attribute = settings.GetPrim().GetAttribute(key))
            attribute.Get(&value, UsdTimeCode::EarliestTime());
        return value;
    };
    for (const std::string& problem : readSettings(valueOf, defaults.options))
        TF_WARN("%s: %s", settings.GetPath().GetText(), problem.c_str());
    return defaults;
}

View chooseView(const UsdStageRefPtr& stage, const StageDefaults& defaults, const SdfPathVector& cameras,
                const ViewRequest& request, UsdTimeCode time) {
    const std::string wanted = request.camera.empty() ? defaults.camera.GetString() : request.camera;
    SdfPath camera = cameras.empty() ? SdfPath() : cameras.front();
    if (!wanted.empty()) camera = findCamera(stage, cameras, wanted);

    constexpr double kLongSide = 1280;
    const double given =
        camera.IsEmpty() || request.size ? 0 : UsdGeomCamera::Get(stage, camera).GetCamera(time).GetAspectRatio();
    const double aspect = given > 0 && std::isfinite(given) ? given : 4.0 / 3;
    const auto side = [](double share) {
        return static_cast<uint32_t>(max(1.0, std::round(kLongSide * min(1.0, share))));
    };
    const Size size = request.size.value_or(defaults.size.value_or(Size{side(aspect), side(1 / aspect)}));
    RenderSettings{.width = size.width, .height = size.height}.validate();
    return {camera.GetString(), size};
}

CameraUtilFraming framingOf(const StageDefaults& defaults, Size size) {
    const GfVec2f extent(static_cast<float>(size.width), static_cast<float>(size.height));
    // A pixel is in the window if its centre is. The window's y goes up, and a picture's goes down.
    const auto edge = [&](float ndc, int axis) {
        return static_cast<int>(std::ceil(saturate(ndc) * extent[axis] - 0.5F));
    };
    const GfRange2f& ndc = defaults.dataWindow;
    const GfRect2i data({edge(ndc.GetMin()[0], 0), edge(1 - ndc.GetMax()[1], 1)},
                        {edge(ndc.GetMax()[0], 0) - 1, edge(1 - ndc.GetMin()[1], 1) - 1});
    if (data.IsEmpty()) throw Error("the stage's dataWindowNDC holds no pixel");
    return {GfRange2f({0, 0}, extent), data, defaults.pixelAspect};
}

CameraPath cameraPathOf(const UsdStageRefPtr& stage, const View& view) {
    constexpr size_t kMostTimes = 256;
    if (view.camera.empty()) return {};
    const UsdGeomCamera camera = UsdGeomCamera::Get(stage, SdfPath(view.camera));
    std::set<double> samples;
    for (UsdPrim prim = camera.GetPrim(); prim; prim = prim.GetParent()) {
        std::vector<double> own;
        if (const UsdGeomXformable xformable(prim); xformable) xformable.GetTimeSamples(&own);
        samples.insert(own.begin(), own.end());
    }
    CameraPath path;
    for (const UsdTimeCode time : timesToSample(stage, {samples.begin(), samples.end()}, kMostTimes)) {
        const GfCamera then = camera.GetCamera(time);
        path.emplace_back(time, Viewpoint::of(then.GetTransform(), then.GetFrustum().ComputeProjectionMatrix(),
                                              GfVec2d(view.size.width, view.size.height)));
    }
    return path;
}

std::vector<std::string> findUnrendered(const UsdStageRefPtr& stage, const StageDefaults& defaults, const View& view,
                                        bool hasMotion) {
    std::vector<std::string> warnings = defaults.warnings;
    if (view.camera.empty() || !hasMotion || !defaults.blursMotion) return warnings;
    const UsdGeomCamera camera = UsdGeomCamera::Get(stage, SdfPath(view.camera));
    const auto timeOf = [](const UsdAttribute& shutter) {
        return valueOr(valueAt(shutter, UsdTimeCode::EarliestTime()), 0.0);
    };
    if (timeOf(camera.GetShutterOpenAttr()) < timeOf(camera.GetShutterCloseAttr()))
        warnings.push_back(view.camera + ": its shutter is ignored: motion blur is not supported");
    return warnings;
}

FreeCamera frameBounds(bool zUp, const Box& bounds, Vec3 origin, Size size) {
    constexpr double kFieldOfView = 30;
    constexpr double kMargin = 1.08;

    const GfVec3d up = zUp ? GfVec3d::ZAxis() : GfVec3d::YAxis();
    const GfVec3d back = (zUp ? GfVec3d(0.4, -1, 0.35) : GfVec3d(0.4, 0.35, 1)).GetNormalized();
    const Box box =
        bounds.isEmpty() || maxComponent(bounds.extent()) == 0 ? Box{Vec3::all(-1.0F), Vec3::all(1.0F)} : bounds;
    const auto inWorld = [&](Vec3 p) { return GfVec3d(p.x, p.y, p.z) + GfVec3d(origin.x, origin.y, origin.z); };
    const GfRange3d range(inWorld(box.lo), inWorld(box.hi));

    const double aspect = static_cast<double>(size.width) / size.height;
    const double slope = std::tan(GfDegreesToRadians(kFieldOfView / 2));
    const GfMatrix4d centered = GfMatrix4d().SetLookAt(range.GetMidpoint(), range.GetMidpoint() - back, up);
    double distance = 0;
    for (size_t corner = 0; corner < 8; ++corner) {
        const GfVec3d seen = centered.Transform(range.GetCorner(corner));
        distance = max(distance, seen[2] + kMargin * max(std::fabs(seen[0]) / aspect, std::fabs(seen[1])) / slope);
    }
    GfFrustum frustum;
    frustum.SetPerspective(kFieldOfView, aspect, distance * 1e-3, distance * 1e3);
    return {centered * GfMatrix4d().SetTranslate({0, 0, -distance}), frustum.ComputeProjectionMatrix()};
}

}  // namespace rayloom::usd
