// `Scene`'s materials and lights.
#include "rayloom/python/bindings.h"

namespace rayloom::python {
namespace {

float checked(const char* name, float value) {
    if (!(value >= 0 && value < kInfinity))
        throw BadArgument("{} is {}, and must be finite and not negative", name, value);
    return value;
}

void bindMaterials(SceneClass& scene) {
    scene.def(
        "add_material",
        [](PythonScene& self, nb::handle color, nb::handle emission, nb::handle metallic, nb::handle roughness,
           nb::handle clearcoat, nb::handle clearcoatRoughness, nb::handle opacity, nb::handle ior, nb::handle normal,
           float opacityThreshold) {
            Call call(self);
            const Surface surface{
                call.take("color", color),          call.take("emission", emission),
                call.take("metallic", metallic),    call.take("roughness", roughness),
                call.take("clearcoat", clearcoat),  call.take("clearcoat_roughness", clearcoatRoughness),
                call.take("opacity", opacity),      call.take("ior", ior),
                call.takeIfGiven("normal", normal), checked("opacity_threshold", opacityThreshold)};
            return indexOf(call.run([&](Scene& target) { return target.addMaterial(surface); }));
        },
        "color"_a = 0.18, nb::kw_only(), "emission"_a = 0.0, "metallic"_a = 0.0, "roughness"_a = 0.5,
        "clearcoat"_a = 0.0, "clearcoat_roughness"_a = 0.01, "opacity"_a = 1.0, "ior"_a = 1.5, "normal"_a = nb::none(),
        "opacity_threshold"_a = 0.0,
        R"(Adds a UsdPreviewSurface, and returns its id. Equal materials share one.

Each input is a constant or a texture: an (H, W) or (H, W, 1 to 4) image with its top row first, placed by the mesh's
`uvs`. uint8 and uint16 stand for 0 to 1, and are sRGB in `color` and `emission`; all else is linear. `opacity` takes a
texture's alpha if it has one, and other numbers the first channel. `normal` is a tangent-space map, with 0 to 1 for
-1 to 1. With `opacity_threshold`, the surface is solid where its opacity reaches that, and absent elsewhere.)");
    scene.def(
        "remove_material",
        [](PythonScene& self, int64_t material) {
            Call(self).run([&](Scene& target) { target.removeMaterial(narrow<MaterialId>("material", material)); });
        },
        "material"_a, "Undoes one `add_material`. Objects that have the material keep it.");
}

void bindLights(SceneClass& scene) {
    scene.def(
        "add_light",
        [](PythonScene& self, const std::string& kind, nb::handle transform, nb::handle color, float intensity,
           float radius, float width, float height, float length, float angle, bool normalize, float coneAngle,
           float coneSoftness) {
            const Light light{.kind = choose<LightKind>("kind", kind,
                                                        {{"point", LightKind::Point},
                                                         {"sphere", LightKind::Sphere},
                                                         {"distant", LightKind::Distant},
                                                         {"rect", LightKind::Rect},
                                                         {"disk", LightKind::Disk},
                                                         {"cylinder", LightKind::Cylinder}}),
                              .emission = Vec3::all(checked("intensity", intensity)),
                              .normalize = normalize || kind == "distant",
                              .radius = checked("radius", radius),
                              .width = checked("width", width),
                              .height = checked("height", height),
                              .length = checked("length", length),
                              .angle = checked("angle", angle),
                              .shaping = {checked("cone_angle", coneAngle), checked("cone_softness", coneSoftness)}};
            Call call(self);
            const Array matrix = takeTransform(call, transform);
            const Array tint = call.take("color", color);
            return indexOf(call.run([&](Scene& target) { return target.addLight(light, tint, matrix); }));
        },
        "kind"_a, "transform"_a = nb::none(), nb::kw_only(), "color"_a = 1.0, "intensity"_a = 1.0, "radius"_a = 0.5,
        "width"_a = 1.0, "height"_a = 1.0, "length"_a = 1.0, "angle"_a = 0.53, "normalize"_a = false,
        "cone_angle"_a = 180.0, "cone_softness"_a = 0.0,
        R"(Adds a 'point', 'sphere', 'distant', 'rect', 'disk' or 'cylinder' light as in UsdLux, and returns its id.

Rects, disks, distant lights and cones shine along -Z, so `look_at` aims them. `intensity` times `color` is radiance;
with `normalize`, radiance times area; for a distant light, irradiance; and for a point, four times its intensity.
A rect's `color` may be a texture. `angle` is a distant light's diameter and `cone_angle` half a spot's, in degrees.)");
    scene.def(
        "move_light",
        [](PythonScene& self, int64_t light, nb::handle transform) {
            Call call(self);
            const Array matrix = call.take("transform", transform);
            call.run([&](Scene& target) { target.moveLight(narrow<LightId>("light", light), matrix); });
        },
        "light"_a, "transform"_a, "Gives a light another transform.");
    scene.def(
        "remove_light",
        [](PythonScene& self, int64_t light) {
            Call(self).run([&](Scene& target) { target.removeLight(narrow<LightId>("light", light)); });
        },
        "light"_a, "Removes a light.");
    scene.def(
        "set_environment",
        [](PythonScene& self, nb::handle color, float intensity, nb::handle transform, bool visible) {
            const Environment environment{.radiance = Vec3::all(checked("intensity", intensity)),
                                          .cameraVisible = visible};
            Call call(self);
            const Array tint = call.take("color", color);
            const Array matrix = takeTransform(call, transform);
            call.run([&](Scene& target) { target.setEnvironment(environment, tint, matrix); });
        },
        "color"_a = 1.0, nb::kw_only(), "intensity"_a = 1.0, "transform"_a = nb::none(), "visible"_a = true,
        R"(Sets the light from all directions: a colour, or a latitude-longitude image with +Y up and +Z at its centre.

Until a scene has this, a light or an emissive material, a white environment lights it.)");
}

}  // namespace

void bindShading(SceneClass& scene) {
    bindMaterials(scene);
    bindLights(scene);
}

}  // namespace rayloom::python
