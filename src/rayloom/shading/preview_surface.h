// UsdPreviewSurface as closures that neither make nor, when white, lose energy.
#pragma once

#include "rayloom/shading/bsdf.h"
#include "rayloom/shading/surface_point.h"

namespace rayloom {

/// What the material's inputs do not say about a point.
struct SurfaceKind {
    bool specularWorkflow = false;
    /// Light that passes in is refracted. Otherwise the surface is thin-walled.
    bool solid = false;
    bool seenFromFront = true;
};

/// For an outgoing direction that has this `cosine` to the shading normal.
RAYLOOM_HD Closures previewSurfaceClosures(const SurfaceInputs& inputs, SurfaceKind kind, const AlbedoTable& table,
                                           float cosine) {
    Closures closures{
        .isLambert = inputs.ior == 1 && inputs.metallic == 0 && inputs.opacity == 1 && !kind.specularWorkflow,
        .roughness = inputs.roughness,
        .coatRoughness = inputs.clearcoatRoughness,
        .eta = kind.seenFromFront ? inputs.ior : 1.0F / inputs.ior};
    if (closures.isLambert) {
        closures.diffuse = inputs.diffuse / kPi;
        closures.albedos.diffuse = inputs.diffuse;
        return closures;
    }
    // Schlick's curve reaches 1 at the horizon even where the index is 1 and nothing should reflect.
    const float f0 = square((1.0F - inputs.ior) / (1.0F + inputs.ior));
    closures.dielectric = {f0, saturate(50.0F * f0)};
    closures.coat = closures.dielectric * inputs.clearcoat;
    const float coatAlbedo =
        inputs.clearcoat > 0 ? ggxAlbedo(closures.coat, table.at(inputs.clearcoatRoughness, cosine)) : 0;
    const float underCoat = 1.0F - coatAlbedo;

    const float metal = kind.specularWorkflow ? 0 : inputs.metallic;
    const float seeThrough = (1.0F - metal) * (1.0F - inputs.opacity);
    const bool refracts = kind.solid && inputs.canRefract();
    const float glassShare = refracts ? seeThrough : 0;
    closures.glass = underCoat * glassShare;
    const float opaque = underCoat - closures.glass;
    const float metalShare = glassShare < 1 ? min(1.0F, metal / (1.0F - glassShare)) : 0;

    const Vec3 white = Vec3::all(1.0F);
    closures.f0 = mix(white, inputs.diffuse, metalShare) * mix(f0, 1.0F, metalShare) * opaque;
    closures.f90 = mix(Vec3::all(closures.dielectric.y), inputs.diffuse, metalShare) * opaque;
    if (kind.specularWorkflow) {
        closures.dielectric = {maxComponent(inputs.specular), 1};
        closures.f0 = inputs.specular * opaque;
        closures.f90 = white * opaque;
    }

    // The base gets what the dielectric's highlight leaves.
    const Vec2 albedo = table.at(inputs.roughness, cosine);
    const Vec2 mean = table.mean(inputs.roughness);
    const float toBase = underCoat * max(0.0F, 1.0F - ggxAlbedo(closures.dielectric, albedo));
    const Vec3 diffuse = inputs.diffuse * (toBase * (1.0F - metal) * inputs.opacity);
    const float single = min(1.0F, mean.x + mean.y);
    const Vec3 scattered = inputs.diffuse * inputs.diffuse * single / (white - inputs.diffuse * (1.0F - single)) *
                           (underCoat * metal * max(0.0F, 1.0F - albedo.x - albedo.y));
    closures.diffuse = diffuse / (kPi * max(1e-4F, 1.0F - ggxAlbedo(closures.dielectric, mean)));
    closures.multiScatter = scattered / (kPi * max(1e-4F, 1.0F - single));
    closures.transparent = refracts ? 0 : toBase * seeThrough;
    closures.albedos = {.diffuse = diffuse + scattered,
                        .specular = closures.f0 * albedo.x + closures.f90 * albedo.y,
                        .whiteSpecular = albedo.x + albedo.y,
                        .coat = coatAlbedo};
    return closures;
}

/// For a ray that arrives along `direction`, in a cone that is `coneWidth` wide here. Unless it `refracts`, all glass
/// is thin-walled.
RAYLOOM_HD Bsdf bsdfAt(const SurfacePoint& point, const AlbedoTable& table, Vec3 direction, float coneWidth = 0,
                       bool refracts = true) {
    const TriangleShape& shape = point.shape();
    const Material& material = point.patterns().material();
    SurfaceInputs inputs = point.inputs(coneWidth);
    // A cut-out has had its say in traversal.
    if (material.cutsOut()) inputs.opacity = 1;
    const SurfaceKind kind{.specularWorkflow = material.specularWorkflow,
                           .solid = refracts && inputs.opacity < 1 && point.isSolid(),
                           .seenFromFront = dot(direction, shape.normal) < 0};
    const float side = kind.seenFromFront ? 1 : -1;
    return {[&](float cosine) { return previewSurfaceClosures(inputs, kind, table, cosine); }, table, -direction,
            shape.normal * side, point.patterns().shadingNormal(shape, inputs.normal) * side};
}

}  // namespace rayloom
