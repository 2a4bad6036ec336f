// The one BSDF: a sum of closures.
#pragma once

#include "rayloom/shading/albedo_table.h"
#include "rayloom/shading/closures.h"
#include "rayloom/shading/microfacet.h"

namespace rayloom {

struct BsdfValue {
    /// The BSDF times the cosine.
    Vec3 value;
    float pdf;

    RAYLOOM_HD void add(const BsdfValue& other) {
        value += other.value;
        pdf += other.pdf;
    }
};

/// A BSDF as two lobes, each with the share of light that it reflects.
struct BsdfSummary {
    Vec3 diffuse;
    float specular, alpha;
    Vec3 normal;
};

/// Evaluates and samples closures, with the normal on +Z and `out` above the surface.
class LocalBsdf {
public:
    RAYLOOM_HD LocalBsdf(const Closures& closures, const AlbedoTable& table, Vec3 out)
        : closures_(closures),
          table_(table),
          out_(out),
          base_(Ggx::fromRoughness(closures.roughness)),
          coat_(Ggx::fromRoughness(closures.coatRoughness)) {
        if (closures.isLambert) {
            pmf_.cosine = 1;
            return;
        }
        const ClosureAlbedos& albedos = closures.albedos;
        pmf_ = {average(albedos.diffuse), average(albedos.specular), albedos.coat, closures.glass};
        const float total = pmf_.cosine + pmf_.base + pmf_.coat + pmf_.glass + closures.transparent;
        const float scale = total > 0 ? 1.0F / total : 0;
        pmf_ = {pmf_.cosine * scale, pmf_.base * scale, pmf_.coat * scale, pmf_.glass * scale,
                closures.transparent * scale};
    }

    RAYLOOM_HD const Closures& closures() const { return closures_; }

    /// Everything but the light that passes straight through.
    RAYLOOM_HD BsdfValue evaluate(Vec3 in) const {
        if (in.z <= 0) return closures_.glass > 0 && in.z < 0 ? evaluateRefraction(in) : BsdfValue{};
        if (closures_.isLambert) return {closures_.diffuse * in.z, pmf_.cosine * in.z / kPi};
        const Vec2 albedo = table_.at(closures_.roughness, in.z);
        BsdfValue result{(closures_.diffuse * max(0.0F, 1.0F - ggxAlbedo(closures_.dielectric, albedo)) +
                          closures_.multiScatter * max(0.0F, 1.0F - albedo.x - albedo.y)) *
                             in.z,
                         pmf_.cosine * in.z / kPi};

        const Vec3 h = normalize(out_ + in);
        const float cosine = dot(out_, h);
        const float grazing = grazingWeight(cosine);
        const auto addReflection = [&](const Ggx& ggx, Vec3 reflectance, float pmf) {
            const Ggx::Reflection lobe = ggx.reflection(out_, in, h);
            result.add({reflectance * lobe.value, pmf * lobe.pdf});
        };
        const float boundary = closures_.glass > 0 ? fresnelDielectric(cosine, closures_.eta) : 0;
        addReflection(base_, mix(closures_.f0, closures_.f90, grazing) + Vec3::all(closures_.glass * boundary),
                      pmf_.base + pmf_.glass * boundary);
        if (pmf_.coat > 0) addReflection(coat_, Vec3::all(mix(closures_.coat.x, closures_.coat.y, grazing)), pmf_.coat);
        return result;
    }

    struct Direction {
        Vec3 in;
        /// If above 0, the light passes straight through, with this weight.
        float transparentWeight;
        bool valid;
    };

    RAYLOOM_HD Direction sample(float choice, Vec2 u) const {
        if (choice < pmf_.transparent) return {-out_, closures_.transparent / pmf_.transparent, true};
        choice -= pmf_.transparent;
        if (choice < pmf_.cosine) return {sampleCosineHemisphere(u), 0, true};
        choice -= pmf_.cosine;

        const Vec3 h = (choice < pmf_.coat ? coat_ : base_).sampleVisible(out_, u);
        choice -= pmf_.coat + pmf_.base;
        const float cosine = dot(out_, h);
        if (pmf_.glass > 0 && choice >= pmf_.glass * fresnelDielectric(cosine, closures_.eta)) {
            const float cosFar = safeSqrt(1.0F - (1.0F - square(cosine)) / square(closures_.eta));
            const Vec3 in = normalize(h * (cosine / closures_.eta - cosFar) - out_ / closures_.eta);
            return {in, 0, in.z < 0};
        }
        const Vec3 in = reflect(out_, h);
        return {in, 0, in.z > 0};
    }

    RAYLOOM_HD BsdfSummary summary(Vec3 normal) const {
        const Vec2 albedo = table_.at(closures_.roughness, out_.z);
        return {(closures_.diffuse + closures_.multiScatter * max(0.0F, 1.0F - albedo.x - albedo.y)) * kPi,
                average(closures_.f0 * albedo.x + closures_.f90 * albedo.y) + closures_.glass * closures_.dielectric.x,
                base_.alpha, normal};
    }

private:
    /// Walter et al. 2007.
    RAYLOOM_HD BsdfValue evaluateRefraction(Vec3 in) const {
        Vec3 h = normalize(out_ + in * closures_.eta);
        h = h.z < 0 ? -h : h;
        const float cosOut = dot(out_, h);
        const float cosIn = -dot(in, h);
        if (!(cosOut > 0 && cosIn > 0)) return {};
        const float density = (1.0F - fresnelDielectric(cosOut, closures_.eta)) * base_.visibleDensity(out_, h) *
                              cosOut * cosIn / square(cosOut - closures_.eta * cosIn);
        // Radiance is spread over eta^2 times the solid angle as it comes out.
        return {Vec3::all(closures_.glass * density * base_.unshadowed(out_, in)),
                pmf_.glass * density * square(closures_.eta)};
    }

    Closures closures_;
    AlbedoTable table_;
    Vec3 out_;
    Ggx base_, coat_;
    /// With which each closure is sampled.
    struct {
        float cosine, base, coat, glass, transparent;
    } pmf_{};
};

struct BsdfSample {
    Vec3 in;
    /// The BSDF times the cosine, over the density. Zero if there is no sample.
    Vec3 weight;
    /// Infinite for light that passes straight through.
    float pdf;
    /// The factor by which refraction has changed the index.
    float eta;
};

/// `LocalBsdf` in world space. Under a tilted shading normal some directions fall on the wrong side
/// of the true surface. Those are mirrored back, which neither darkens it nor lets light leak.
class Bsdf {
public:
    /// Both normals are on the side of `out`. `closuresAt(cosine)` takes the cosine between `out` and the shading
    /// normal.
    template <class ClosuresAt>
    RAYLOOM_HD Bsdf(const ClosuresAt& closuresAt, const AlbedoTable& table, Vec3 out, Vec3 trueNormal,
                    Vec3 shadingNormal)
        : trueNormal_(trueNormal),
          frame_(Frame::around(facing(out, trueNormal, shadingNormal))),
          local_(closuresAt(above(frame_.toLocal(out)).z), table, above(frame_.toLocal(out))) {}

    RAYLOOM_HD BsdfValue evaluate(Vec3 in) const {
        const bool reflects = dot(in, trueNormal_) > 0;
        const Vec3 direct = frame_.toLocal(in);
        const Vec3 mirrored = frame_.toLocal(mirror(in));
        BsdfValue result{};
        // As a loop, so that the lobes' code is there once. The second turn is rare.
        for (uint32_t left = ((direct.z > 0) == reflects ? 1 : 0) | ((mirrored.z > 0) == reflects ? 2 : 0); left != 0;
             left &= left - 1) {
            result.add(local_.evaluate((left & 1) != 0 ? direct : mirrored));
        }
        return result;
    }

    RAYLOOM_HD BsdfSample sample(float choice, Vec2 u) const {
        const LocalBsdf::Direction chosen = local_.sample(choice, u);
        if (!chosen.valid) return {};
        Vec3 in = frame_.toWorld(chosen.in);
        if (chosen.transparentWeight > 0) return {in, Vec3::all(chosen.transparentWeight), kInfinity, 1};
        if ((dot(in, trueNormal_) > 0) != (chosen.in.z > 0)) in = mirror(in);
        const BsdfValue found = evaluate(in);
        if (!(found.pdf > 0)) return {};
        return {in, found.value / found.pdf, found.pdf, chosen.in.z < 0 ? closures().eta : 1};
    }

    RAYLOOM_HD const Closures& closures() const { return local_.closures(); }
    /// The shading normal, as bent towards `out`.
    RAYLOOM_HD Vec3 normal() const { return frame_.z; }
    RAYLOOM_HD BsdfSummary summary() const { return local_.summary(frame_.z); }

private:
    /// Bends a shading normal that faces away from `out` until it no longer does.
    static RAYLOOM_HD Vec3 facing(Vec3 out, Vec3 trueNormal, Vec3 normal) {
        const float shortfall = min(0.02F, dot(out, trueNormal)) - dot(out, normal);
        return shortfall > 0 ? normalizeOr(normal + out * shortfall, trueNormal) : normal;
    }

    static RAYLOOM_HD Vec3 above(Vec3 v) { return {v.x, v.y, max(v.z, 1e-6F)}; }
    RAYLOOM_HD Vec3 mirror(Vec3 v) const { return -reflect(v, trueNormal_); }

    Vec3 trueNormal_;
    Frame frame_;
    LocalBsdf local_;
};

}  // namespace rayloom
