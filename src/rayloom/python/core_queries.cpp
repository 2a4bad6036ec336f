// `Scene`'s ray queries.
#include "rayloom/device/interruption.h"
#include "rayloom/python/bindings.h"

namespace rayloom::python {
namespace {

struct PythonHits {
    Result t, object, triangle, uv, position, normal, material, face;
    bool hasSurface;
};

/// Defines a method that takes rays and then `Own`, and gives what `answer(call, rays, own...)` does.
template <class... Own, class Answer, class... Extra>
void defineQuery(SceneClass& scene, const char* name, const Answer& answer, const Extra&... extra) {
    scene.def(
        name,
        [answer](PythonScene& self, nb::handle origins, nb::handle directions, nb::handle tMin, nb::handle tMax,
                 nb::handle mask, nb::handle world, bool coherent, Own... own) {
            Call call(self);
            const Rays rays{call.take("origins", origins),   call.take("directions", directions),
                            call.take("t_min", tMin),        call.take("t_max", tMax),
                            call.takeIfGiven("mask", mask),  coherent ? RayOrder::Coherent : RayOrder::Scattered,
                            call.takeIfGiven("world", world)};
            return answer(call, rays, own...);
        },
        "origins"_a, "directions"_a, nb::kw_only(), "t_min"_a = 0.0, "t_max"_a.sig("float('inf')") = double{kInfinity},
        "mask"_a = nb::none(), "world"_a = nb::none(), "coherent"_a = false, extra...);
}

auto answerWith(Array (Scene::*query)(const Rays&) const) {
    return [query](Call& call, const Rays& rays) {
        const Array answer = call.run([&](Scene& scene) {
            scene.commit();
            const InterruptionScope interruptible(checkSignals);
            return (scene.*query)(rays);
        });
        return call.result(answer).get();
    };
}

PythonHits intersect(Call& call, const Rays& rays, bool surface) {
    Hits hits = call.run([&](Scene& scene) {
        scene.commit();
        const InterruptionScope interruptible(checkSignals);
        return scene.intersect(rays, surface ? HitDetail::Surface : HitDetail::Plain);
    });
    const auto take = [&](Array& array) { return array.owner ? call.result(std::move(array)) : Result(); };
    return {take(hits.t),      take(hits.object),   take(hits.triangle), take(hits.uv), take(hits.position),
            take(hits.normal), take(hits.material), take(hits.face),     surface};
}

}  // namespace

void bindQueries(nb::module_& module, SceneClass& scene) {
    nb::class_<PythonHits> hits(module, "Hits", "What `Scene.intersect` finds: arrays in the shape of the rays.");
    const auto field = [&](const char* name, Result PythonHits::* member, bool ofSurface, const char* doc) {
        hits.def_prop_ro(
            name,
            [=](PythonHits& self) {
                if (ofSurface && !self.hasSurface)
                    throw nb::attribute_error(format("hits have a {} only with surface=True", name).c_str());
                return (self.*member).get();
            },
            doc);
    };
    field("t", &PythonHits::t, false, "The hit is at `origin + t * direction`. Infinite on a miss.");
    field("object", &PythonHits::object, false, "The object's id, or -1.");
    field("triangle", &PythonHits::triangle, false, "The triangle's index in its mesh, or -1.");
    field("uv", &PythonHits::uv, false, "(..., 2): the weights of the triangle's second and third corners.");
    field("position", &PythonHits::position, true, "(..., 3): in the world, or NaN.");
    field("normal", &PythonHits::normal, true, "(..., 3): the unit normal of the triangle's front face, or zero.");
    field("material", &PythonHits::material, true, "The material's id, or -1.");
    field("face", &PythonHits::face, true, "The index of the USD polygon that the triangle is part of, or -1.");

    defineQuery<bool>(scene, "intersect", &intersect, "surface"_a = false, R"(Finds the closest hit of each ray.

`origins` and `directions` are (..., 3); `t_min`, `t_max`, `mask` and, for a scene with worlds, `world` are numbers or
(...). All broadcast against each other. Directions need not be unit vectors. Both faces of every triangle count,
whatever its material. `coherent` says that neighbouring rays are alike, as a camera's, which is faster on a GPU and
changes no result. `surface` adds position, normal, material and face. Results are in the library, on the device and in
the stream order of the rays.)");
    defineQuery(scene, "occluded", answerWith(&Scene::occluded), "Whether each ray hits anything. See `intersect`.");
    defineQuery(scene, "count_hits", answerWith(&Scene::countHits),
                R"(How many surfaces each ray crosses. See `intersect`.

A hit on an edge or a corner counts once, so from inside a closed mesh the count is odd.)");
}

}  // namespace rayloom::python
