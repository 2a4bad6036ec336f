// `Scene`'s worlds.
#include "rayloom/python/bindings.h"

namespace rayloom::python {

void bindWorlds(SceneClass& scene) {
    scene.def(
        "set_world_count",
        [](PythonScene& self, int64_t count) {
            Call(self).run([&](Scene& target) { target.setWorldCount(narrow("count", count)); });
        },
        "count"_a, R"(Makes W worlds, or with 0 none, in place of any others.

Each is the scene, with all its later edits, but for what the `set_world_` methods give it. Their values broadcast, and
those on the GPU stay there. Queries and pictures are then of worlds, and none sees another's objects.)");
    scene.def_prop_ro(
        "world_count",
        [](PythonScene& self) { return Call(self).run([](Scene& target) { return target.worldCount(); }); },
        "What `set_world_count` was last given.");

    const auto define = [&](const char* name, void (Scene::*set)(const Array&, const Array&), const char* idsName,
                            const char* valuesName, const char* doc) {
        scene.def(
            name,
            [=](PythonScene& self, nb::handle ids, nb::handle values) {
                Call call(self);
                const Array which = call.take(idsName, ids);
                const Array what = call.take(valuesName, values);
                call.run([&](Scene& target) { (target.*set)(which, what); });
            },
            nb::arg(idsName), nb::arg(valuesName), doc);
    };
    define("set_world_transforms", &Scene::setWorldTransforms, "objects", "transforms",
           "Gives N objects (W, N, 4, 4) transforms.");
    define("set_world_visibility", &Scene::setWorldVisibility, "objects", "visible",
           "Shows or hides N objects, by (W, N) booleans.");
    define("set_world_colors", &Scene::setWorldColors, "objects", "colors",
           "Gives N objects (W, N, 3) linear colours, in place of their materials' or times their textures. NaN takes "
           "that back.");
    define("set_world_light_strengths", &Scene::setWorldLightStrengths, "lights", "strengths",
           "Multiplies N lights by (W, N) factors.");
    scene.def(
        "set_world_environment_strengths",
        [](PythonScene& self, nb::handle strengths) {
            Call call(self);
            const Array factors = call.take("strengths", strengths);
            call.run([&](Scene& target) { target.setWorldEnvironmentStrengths(factors); });
        },
        "strengths"_a, "Multiplies the environment by (W,) factors.");
}

}  // namespace rayloom::python
