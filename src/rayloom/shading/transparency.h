// Whether a ray gets past a hit, as far as `Material::transparency` settles that with no BSDF.
#pragma once

#include "rayloom/scene/material_point.h"

namespace rayloom {

RAYLOOM_HD const BindingRecord& bindingOf(const FlatScene& scene, ObjectId object) {
    return scene.bindings[indexOf(scene.geometry.objects[indexOf(object)].binding)];
}

/// Decides at random, but always the same way for the same ray and triangle (stochastic alpha testing).
RAYLOOM_HD bool happens(float probability, const Hit& hit) {
    return probability == 1 || unitFloat(hash(hash(hash(floatBits(hit.uv.x), floatBits(hit.uv.y)), floatBits(hit.t)),
                                              hash(indexOf(hit.object), hit.triangle))) < probability;
}

/// The probability that a hit is on something, and not in a hole of a cut-out.
RAYLOOM_HD float presenceAt(const FlatScene& scene, const Hit& hit) {
    return scene.filtersHits && bindingOf(scene, hit.object).cutsOut ? MaterialPoint(scene, hit).presence() : 1;
}

RAYLOOM_HD bool stopsRay(const FlatScene& scene, const Hit& hit) { return happens(presenceAt(scene, hit), hit); }

/// Whether any of an object may be a cut-out or thin-walled. Solid glass stops a shadow ray like anything else.
RAYLOOM_HD bool mayPassShadowRays(const FlatScene& scene, ObjectId id) {
    const BindingRecord& binding = bindingOf(scene, id);
    return binding.cutsOut || binding.mayBeThinWalled ||
           (binding.transmits &&
            scene.geometry.meshes[indexOf(scene.geometry.objects[indexOf(id)].mesh)].closedSubsets != kNone);
}

/// Whether an object is among those that cast a light's shadows.
RAYLOOM_HD bool isShadowLinked(const FlatScene& scene, ObjectId id, LinkGroup shadowing) {
    return shadowing == LinkGroup::Everything ||
           isMember(scene.linkRuns, scene.geometry.objects[indexOf(id)].links, shadowing);
}

/// For shadows with no noise, which whatever is less than half opaque does not cast. See `MaterialPoint::opacity`.
template <bool Varies> RAYLOOM_HD bool isMostlyOpaque(const FlatScene& scene, const Hit& hit) {
    const BindingRecord& binding = bindingOf(scene, hit.object);
    return (!binding.cutsOut && !binding.transmits) || MaterialPoint(scene, hit).opacity<Varies>() >= 0.5F;
}

}  // namespace rayloom
