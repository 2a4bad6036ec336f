#include "rayloom/usd/reader/light_description.h"

#include <pxr/imaging/hd/light.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/tokens.h>
#include <pxr/usd/usdLux/blackbody.h>
#include <pxr/usd/usdLux/domeLight_1.h>
#include <pxr/usd/usdShade/input.h>

#include "rayloom/usd/assets/color_space.h"
#include "rayloom/usd/reader/attributes.h"

namespace rayloom::usd {
namespace {

/// The one place where a prim's type becomes a kind of light.
std::optional<LightKind> kindOf(const TfToken& type) {
    if (type == HdPrimTypeTokens->sphereLight) return LightKind::Sphere;
    if (type == HdPrimTypeTokens->distantLight) return LightKind::Distant;
    if (type == HdPrimTypeTokens->rectLight) return LightKind::Rect;
    if (type == HdPrimTypeTokens->diskLight) return LightKind::Disk;
    if (type == HdPrimTypeTokens->cylinderLight) return LightKind::Cylinder;
    return {};
}

/// USD's own table is not quite white at 6500 K, as its schema says it should be.
Vec3 tintAt(float kelvin) {
    return toVec3(UsdLuxBlackbodyTemperatureAsRgb(kelvin)) / toVec3(UsdLuxBlackbodyTemperatureAsRgb(6500));
}

/// Ours, and then those of Hydra, Omniverse, Karma, RenderMan, Arnold and Cycles.
const TfTokenVector& visibilityInputs() {
    static const TfTokenVector names =
        TfToTokenVector({"rayloom:cameraVisible", "cameraVisibility", "visibleInPrimaryRay",
                         "karma:light:renderlightgeo", "primvars:ri:attributes:visibility:camera",
                         "primvars:arnold:visibility:camera", "primvars:arnold:camera", "cycles:light:visible_camera"});
    return names;
}

/// The attribute that gives an input its value, at the end of any connections.
UsdAttribute producerOf(const UsdAttribute& attribute, Problems& problems) {
    if (!attribute.HasAuthoredConnections() || !UsdShadeInput::IsInput(attribute)) return attribute;
    const UsdShadeAttributeVector producers = UsdShadeInput(attribute).GetValueProducingAttributes();
    if (!producers.empty() && UsdShadeInput::IsInput(producers.front())) return producers.front();
    problems.push_back(format("the connection of '{}' is ignored: a light takes no shaders", attribute.GetName()));
    return attribute;
}

}  // namespace

const TfTokenVector& LightDescription::types() {
    static const TfTokenVector all{
        HdPrimTypeTokens->sphereLight, HdPrimTypeTokens->distantLight,  HdPrimTypeTokens->rectLight,
        HdPrimTypeTokens->diskLight,   HdPrimTypeTokens->cylinderLight, HdPrimTypeTokens->domeLight,
        HdPrimTypeTokens->light,       HdPrimTypeTokens->meshLight,     HdPrimTypeTokens->pluginLight};
    return all;
}

LightDescription LightDescription::read(const TfToken& type, const std::function<VtValue(const TfToken&)>& inputOf) {
    LightDescription result{.isDome = type == HdPrimTypeTokens->domeLight};
    Problems& problems = result.problems;
    result.isDrawn = result.isDome || kindOf(type);
    if (!result.isDrawn) {
        problems.emplace_back("it is skipped: this kind of light is not supported");
        return result;
    }
    const auto input = [&]<class T>(const TfToken& name, const T& fallback) {
        const VtValue given = inputOf(name);
        if (!given.IsEmpty() && !given.CanCast<T>())
            problems.push_back(format("its '{}' is ignored: it has the wrong type", name.GetString()));
        return valueOr(given, fallback);
    };
    const auto require = [&](const TfToken& name, bool isFinite) {
        if (!isFinite) problems.push_back(format("it is left out: its '{}' is not finite", name.GetString()));
        result.isDrawn &= isFinite;
    };
    const auto number = [&](const TfToken& name, float fallback) {
        const float value = input(name, fallback);
        require(name, std::isfinite(value));
        return value;
    };
    const auto color = [&](const TfToken& name, float fallback) {
        const Vec3 value = toVec3(input(name, GfVec3f(fallback)));
        require(name, isFinite(value));
        return value;
    };

    Light& light = result.light;
    light = {.kind = kindOf(type).value_or(LightKind::Sphere),
             .transform = toAffine(input(HdLightTokens->domeOffset, GfMatrix4d(1)))};
    const float strength = number(HdLightTokens->intensity, light.kind == LightKind::Distant ? 50000.0F : 1.0F) *
                           std::exp2(number(HdLightTokens->exposure, 0));
    if (result.isDrawn) require(HdLightTokens->exposure, std::isfinite(strength));
    light.emission = Vec3::all(strength);
    result.color = color(HdLightTokens->color, 1);
    if (strength < 0 || -maxComponent(-result.color) < 0)
        problems.emplace_back("negative light is not supported, and counts as none");
    if (input(HdLightTokens->enableColorTemperature, false))
        result.temperatureTint = tintAt(max(0.0F, number(HdLightTokens->colorTemperature, 6500)));
    light.normalize = input(HdLightTokens->normalize, false);
    light.radius = number(HdLightTokens->radius, light.radius);
    light.width = number(HdLightTokens->width, light.width);
    light.height = number(HdLightTokens->height, light.height);
    light.length = number(HdLightTokens->length, light.length);
    light.angle = number(HdLightTokens->angle, light.angle);
    light.shaping = {number(HdLightTokens->shapingConeAngle, light.shaping.coneAngle),
                     number(HdLightTokens->shapingConeSoftness, 0), number(HdLightTokens->shapingFocus, 0),
                     color(HdLightTokens->shapingFocusTint, 0)};
    const bool castsShadows = input(HdLightTokens->shadowEnable, true);
    if (!castsShadows) light.links.shadowing = LinkGroup::Nothing;
    result.lightLink = input(HdTokens->lightLink, TfToken());
    result.shadowLink = input(HdTokens->shadowLink, TfToken());
    for (const TfToken& name : visibilityInputs()) {
        if (const VtValue says = inputOf(name); !result.cameraVisible && says.CanCast<double>())
            result.cameraVisible = valueOr(says, 0.0) != 0;
    }
    if (result.isDome || light.kind == LightKind::Rect)
        result.texture = TextureRequest::ofLight(input(HdLightTokens->textureFile, SdfAssetPath()), {}, {});

    const TfToken layout = input(HdLightTokens->textureFormat, TfToken("automatic"));
    if (!result.texture.file.empty() && layout != "automatic" && layout != "latlong")
        problems.push_back(format("its {} texture is read as latlong", layout.GetString()));
    if (!input(HdLightTokens->shapingIesFile, SdfAssetPath()).GetAssetPath().empty())
        problems.emplace_back("IES profiles are not supported");
    if (input(HdLightTokens->diffuse, 1.0F) != 1 || input(HdLightTokens->specular, 1.0F) != 1)
        problems.emplace_back("its diffuse and specular factors are ignored");
    if (castsShadows &&
        (color(HdLightTokens->shadowColor, 0) != Vec3{} || input(HdLightTokens->shadowDistance, -1.0F) >= 0))
        problems.emplace_back("its shadow's colour and distance are ignored");
    return result;
}

LightDescription LightDescription::read(const TfToken& type, const UsdPrim& prim, UsdTimeCode time) {
    constexpr std::string_view kPrefix = "inputs:";
    std::map<std::string, UsdAttribute> inputs;
    std::map<std::string, UsdAttribute> unprefixed;
    Problems problems;
    bool hasCollections = false;
    bool varies = false;
    for (const TfToken& name : propertyNames(prim)) {
        const std::string& text = name.GetString();
        hasCollections |= text.starts_with("collection:");
        const UsdAttribute attribute = text.starts_with("xformOp") ? UsdAttribute() : prim.GetAttribute(name);
        const UsdAttribute producer = attribute ? producerOf(attribute, problems) : attribute;
        if (!producer || !producer.HasAuthoredValue()) continue;
        varies |= producer.ValueMightBeTimeVarying();
        const bool isInput = text.starts_with(kPrefix);
        (isInput ? inputs : unprefixed)[isInput ? text.substr(kPrefix.size()) : text] = producer;
    }
    const auto attributeOf = [&](const TfToken& name) {
        if (const auto found = inputs.find(name); found != inputs.end()) return found->second;
        const auto found = unprefixed.find(name);
        if (found == unprefixed.end()) return UsdAttribute();
        if (std::ranges::count(visibilityInputs(), name) == 0)
            problems.emplace_back(
                "its attributes lack the prefix 'inputs:', as before USD 21.02, and are used all the same");
        return found->second;
    };

    LightDescription result = read(type, [&](const TfToken& name) {
        // With ShapingAPI, the cone has a default.
        if (name == HdLightTokens->shapingConeAngle && !attributeOf(name))
            return valueAt(prim.GetAttribute(TfToken("inputs:shaping:cone:angle")), time);
        return valueAt(attributeOf(name), time);
    });
    result.hasCollections = hasCollections;
    result.variesWithTime = varies;
    if (const UsdAttribute color = attributeOf(HdLightTokens->color)) result.colorSpace = colorSpaceOf(color);
    if (const UsdAttribute file = attributeOf(HdLightTokens->textureFile); !result.texture.file.empty())
        result.texture =
            TextureRequest::ofLight(valueOr(valueAt(file, time), SdfAssetPath()), colorSpaceOf(file), {}, file);
    if (const UsdLuxDomeLight_1 dome(prim); dome) {
        const auto pole = valueOr<TfToken>(valueAt(dome.GetPoleAxisAttr(), time), {});
        if ((pole == "scene" ? UsdGeomGetStageUpAxis(prim.GetStage()) : pole) == UsdGeomTokens->z)
            result.light.transform = AffineD::rotating({1, 0, 0}, std::numbers::pi / 2);
    }
    result.problems.insert(result.problems.end(), problems.begin(), problems.end());
    return result;
}

}  // namespace rayloom::usd
