// What becomes of a ray at a hit: whether it stops there, and how the surface scatters it.
#pragma once

#include "rayloom/render/bsdf.h"
#include "rayloom/scene/surface.h"

namespace rayloom {

/// Whether a surface that light passes is the boundary of a solid. A textured opacity is taken for a picture on a
/// sheet.
RAYLOOM_HD bool enclosesVolume(const SurfacePoint& point, const Material& material) {
    return material.map(Input::Opacity).texture == TextureId::None &&
           (point.mesh().closedSubsets >> point.source().subset % 32 & 1) != 0;
}

/// For a ray that arrives along `direction`, in a cone that is `coneWidth` wide here. Unless it `refracts`, all glass
/// is a sheet.
RAYLOOM_HD Bsdf bsdfAt(const SurfacePoint& point, const SurfacePoint::Shape& shape, const AlbedoTable& albedo,
                       Vec3 direction, float coneWidth = 0, bool refracts = true) {
    const Material& material = point.material();
    SurfaceInputs inputs = point.inputs(material, square(coneWidth) / shape.area);
    // A cut-out has had its say in traversal.
    if (material.cutsOut()) inputs.opacity = 1;
    const SurfaceKind kind{.specularWorkflow = material.specularWorkflow,
                           .solid = refracts && inputs.opacity < 1 && enclosesVolume(point, material),
                           .seenFromFront = dot(direction, shape.normal) < 0};
    const float side = kind.seenFromFront ? 1 : -1;
    return {inputs,
            kind,
            albedo,
            -direction,
            shape.normal * side,
            point.shadingNormal(shape, material, inputs.normal) * side};
}

/// Decides at random, but always the same way for the same ray and triangle.
RAYLOOM_HD bool happens(float chance, const Hit& hit) {
    return chance == 1 || unitFloat(hash(hash(hash(floatBits(hit.uv.x), floatBits(hit.uv.y)), floatBits(hit.t)),
                                         hash(indexOf(hit.object), hit.triangle))) < chance;
}

RAYLOOM_HD bool stopsRay(const FlatScene& scene, const Hit& hit) { return happens(presenceAt(scene, hit), hit); }

/// Whether an object has any cut-out or sheet. Solid glass stops a shadow ray like anything else.
RAYLOOM_HD bool mayLetLightThrough(const FlatScene& scene, ObjectId id) {
    const ObjectRecord& object = scene.geometry.objects[indexOf(id)];
    const BindingRecord& appearance = scene.appearances[indexOf(object.appearance)];
    return appearance.cutsOut || appearance.neverSolid ||
           (appearance.transmits && scene.geometry.meshes[indexOf(object.mesh)].closedSubsets != kNone);
}

/// A shadow ray passes through the holes of cut-outs, and through a sheet as often as a path does.
RAYLOOM_HD bool castsShadow(const FlatScene& scene, const AlbedoTable& albedo, const Ray& ray, const Hit& hit,
                            LinkGroup shadowing) {
    const ObjectRecord& object = scene.geometry.objects[indexOf(hit.object)];
    if (shadowing != LinkGroup::Everything && !isMember(scene.linkRuns, object.links, shadowing)) return false;
    if (!scene.filtersShadows) return true;
    if (!mayLetLightThrough(scene, hit.object)) return true;

    const SurfacePoint point(scene, hit);
    const Material& material = point.material();
    if (material.cutsOut() || material.isOpaque()) return happens(point.presence(material), hit);
    return happens(1.0F - bsdfAt(point, point.shape(), albedo, ray.direction).passing(), hit);
}

}  // namespace rayloom
