#include "rayloom/usd/hierarchy/unsupported.h"

#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdLux/lightFilter.h>
#include <pxr/usd/usdSkel/bindingAPI.h>

#include "rayloom/usd/reader/attributes.h"

namespace rayloom::usd {
namespace {

/// Types of other programs' schemas that have nothing to draw: physics, graphs, sensors, sound and editors' notes.
bool drawsNothing(const std::string& type) {
    constexpr std::array kParts{"Physics",   "Physx",     "Graph",   "ComputeNode", "Joint",        "Sensor",
                                "Lidar",     "Radar",     "Mjc",     "Newton",      "Sound",        "Audio",
                                "Listener",  "Animation", "NavMesh", "Semantic",    "Preliminary_", "RealityKit",
                                "LayerInfo", "Sequence",  "Track"};
    return std::ranges::any_of(kParts, [&](const char* part) { return type.find(part) != std::string::npos; });
}

/// Another renderer's switch on geometry, and the value at which it does nothing.
struct Switch {
    std::string_view prefix;
    bool neutral;
    const char* feature;
};

constexpr std::array kSwitches{Switch{"primvars:ri:attributes:Ri:Matte", false, "holdouts"},
                               Switch{"primvars:arnold:matte", false, "holdouts"},
                               Switch{"primvars:karma:object:holdoutmode", false, "holdouts"},
                               Switch{"primvars:cycles:object:use_holdout", false, "holdouts"},
                               Switch{"primvars:holdoutObject", false, "holdouts"},
                               Switch{"primvars:cycles:object:is_shadow_catcher", false, "shadow catchers"},
                               Switch{"primvars:isMatteObject", false, "shadow catchers"},
                               Switch{"primvars:ri:attributes:visibility:", true, "objects that only some rays see"},
                               Switch{"primvars:arnold:visibility:", true, "objects that only some rays see"},
                               Switch{"primvars:cycles:object:visibility:", true, "objects that only some rays see"},
                               Switch{"primvars:doNotCastShadows", false, "objects that only some rays see"},
                               Switch{"primvars:hideForCamera", false, "objects that only some rays see"},
                               Switch{"primvars:invisibleToSecondaryRays", false, "objects that only some rays see"}};

bool isOn(const VtValue& value, bool otherwise) {
    if (value.IsHolding<VtBoolArray>() && value.GetArraySize() > 0) return value.UncheckedGet<VtBoolArray>().cfront();
    if (value.IsHolding<VtIntArray>() && value.GetArraySize() > 0)
        return value.UncheckedGet<VtIntArray>().cfront() != 0;
    return valueOr(value, otherwise ? 1.0 : 0.0) != 0;
}

}  // namespace

void findUnsupported(const UsdPrim& prim, const TfTokenVector& names, UsdTimeCode time, Problems& problems) {
    const std::string& type = prim.GetTypeName().GetString();
    if (!type.empty() && prim.GetPrimTypeInfo().GetSchemaType().IsUnknown() && !drawsNothing(type))
        problems.push_back(format("it is skipped: the type {} is unknown", type));
    if (type == "GenerativeProcedural") problems.emplace_back("it is skipped: procedurals are not supported");
    if (prim.IsA<UsdLuxLightFilter>()) problems.emplace_back("it is skipped: light filters are not supported");
    const bool isLight = prim.HasAPI<UsdLuxLightAPI>();
    if (isLight && !type.ends_with("Light") && type != "DomeLight_1")
        problems.emplace_back("MeshLightAPI and LightAPI on other prims are not supported: use an emissiveColor");

    for (const TfToken& name : names) {
        const std::string& text = name.GetString();
        const auto value = [&] { return valueAt(prim.GetAttribute(name), time); };
        const auto refuse = [&](const char* feature) {
            problems.push_back(format("'{}' is ignored: {} are not supported", text, feature));
        };
        for (const Switch& each : kSwitches) {
            if (!isLight && text.starts_with(each.prefix) && isOn(value(), each.neutral) != each.neutral)
                refuse(each.feature);
        }
        if (text == "primvars:karma:object:rendervisibility" && valueOr<std::string>(value(), "*") != "*")
            refuse("objects that only some rays see");
        if (text == "trimCurve:counts" && value().GetArraySize() > 0) refuse("trim curves");
        if (text == "skel:skeleton" && prim.GetRelationship(name).HasAuthoredTargets() &&
            !prim.HasAPI<UsdSkelBindingAPI>())
            problems.emplace_back("it is not skinned: it has a skel:skeleton, but no SkelBindingAPI");
        if ((text == "cameraProjectionType" || text == "omni:lensdistortion:model") && prim.IsA<UsdGeomCamera>() &&
            valueOr<std::string>(value(), "pinhole") != "pinhole")
            refuse("a stage's lens models");
    }
}

}  // namespace rayloom::usd
