// The GGX microfacet model, in a space where the surface's normal is +Z.
#pragma once

#include "rayloom/math/sampling.h"

namespace rayloom {

struct Ggx {
    float alpha;

    /// A mirror is the narrowest lobe that floats resolve, so it needs no case of its own.
    static RAYLOOM_HD Ggx fromRoughness(float roughness) { return {max(square(roughness), 1e-4F)}; }

    /// The density of facet normals.
    RAYLOOM_HD float distribution(Vec3 h) const {
        const float alpha2 = square(alpha);
        return 1.0F / (kPi * alpha2 * square((square(h.x) + square(h.y)) / alpha2 + square(h.z)));
    }

    /// |cos| (1 + 2 Lambda), which stays finite at the horizon.
    RAYLOOM_HD float projected(Vec3 w) const {
        return std::sqrt(square(alpha) * (square(w.x) + square(w.y)) + square(w.z));
    }

    /// The density of facet normals seen from `out`, over `dot(out, h)`.
    RAYLOOM_HD float visibleDensity(Vec3 out, Vec3 h) const {
        return 2.0F * distribution(h) / (out.z + projected(out));
    }

    /// The share of the facets seen from `out` that `in` sees too (height-correlated Smith).
    RAYLOOM_HD float unshadowed(Vec3 out, Vec3 in) const {
        const float cosIn = std::fabs(in.z);
        return cosIn * (out.z + projected(out)) / (cosIn * projected(out) + out.z * projected(in));
    }

    struct Reflection {
        /// The BRDF times the cosine, without its Fresnel term.
        float value;
        /// With which reflecting about `sampleVisible` gives `in`.
        float pdf;
    };

    /// `h` is the half vector.
    RAYLOOM_HD Reflection reflection(Vec3 out, Vec3 in, Vec3 h) const {
        const float pdf = 0.25F * visibleDensity(out, h);
        return {pdf * unshadowed(out, in), pdf};
    }

    /// The same in any space, and for directions on either side of the surface.
    RAYLOOM_HD Reflection reflectionAbout(Vec3 normal, Vec3 out, Vec3 in) const {
        // The lobe is isotropic, so that only the angles to the normal count.
        const auto upright = [&](Vec3 v) {
            return Vec3{length(cross(v, normal)), 0, max(1e-4F, std::fabs(dot(v, normal)))};
        };
        const Vec3 h = normalize(out + in);
        return reflection(upright(out), upright(in), upright(isFinite(h) ? h : normal));
    }

    /// A facet normal seen from `out`, by spherical caps (Dupuy and Benyoub 2023).
    RAYLOOM_HD Vec3 sampleVisible(Vec3 out, Vec2 u) const {
        const Vec3 stretched = normalize(Vec3{out.x * alpha, out.y * alpha, out.z});
        const Vec3 h = sampleCone(u, 1.0F + stretched.z) + stretched;
        return normalizeOr({h.x * alpha, h.y * alpha, h.z}, {0, 0, 1});
    }
};

/// Schlick's weight of the reflectance at a grazing angle.
RAYLOOM_HD float grazingWeight(float cosine) {
    const float rest = saturate(1.0F - cosine);
    return square(square(rest)) * rest;
}

/// Exact, for unpolarised light. `eta` is the far side's index over the near side's.
RAYLOOM_HD float fresnelDielectric(float cosine, float eta) {
    const float cosFar2 = 1.0F - (1.0F - square(cosine)) / square(eta);
    if (cosFar2 <= 0) return 1;
    const float cosFar = std::sqrt(cosFar2);
    return 0.5F * (square((cosine - eta * cosFar) / (cosine + eta * cosFar)) +
                   square((eta * cosine - cosFar) / (eta * cosine + cosFar)));
}

}  // namespace rayloom
