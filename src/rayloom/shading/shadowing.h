#pragma once

#include "rayloom/shading/preview_surface.h"
#include "rayloom/shading/transparency.h"

namespace rayloom {

/// A shadow ray passes through the holes of cut-outs, and through a thin-walled surface as often as a path does.
RAYLOOM_HD bool castsShadow(const FlatScene& scene, const AlbedoTable& table, const Ray& ray, const Hit& hit,
                            LinkGroup shadowing) {
    if (!isShadowLinked(scene, hit.object, shadowing)) return false;
    if (!scene.filtersShadows || !mayPassShadowRays(scene, hit.object)) return true;

    const MaterialPoint point(scene, hit);
    if (point.material().cutsOut() || point.material().isOpaque()) return happens(point.presence(), hit);
    return happens(1.0F - bsdfAt(SurfacePoint(point), table, ray.direction).closures().transparent, hit);
}

}  // namespace rayloom
