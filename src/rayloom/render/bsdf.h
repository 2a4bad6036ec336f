// UsdPreviewSurface as a BSDF that neither makes nor, when white, loses energy.
#pragma once

#include "rayloom/render/microfacet.h"
#include "rayloom/scene/material/material.h"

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

/// What the material's inputs do not say about a point.
struct SurfaceKind {
    bool specularWorkflow = false;
    /// Light that passes in is refracted. Otherwise the surface is a thin sheet, and light goes straight through.
    bool solid = false;
    bool seenFromFront = true;
};

/// A BSDF as two lobes, each with the share of light that it reflects.
struct BsdfSummary {
    Vec3 diffuse;
    float specular, alpha;
    Vec3 normal;
};

/// The share of light from all directions that each lobe sends on, for shading with no samples.
struct BsdfShares {
    Vec3 diffuse, specular;
    float roughness;
    /// What `specular` would be for white: the rest is shadowed by other facets.
    float unshadowed;
    float coat, coatRoughness;
    float passing;
    Vec3 normal;
};

/// The lobes at one point for one outgoing direction, with the normal on +Z and `out` above the surface.
/// From the top: a clear coat; then GGX over a diffuse or a see-through base, or a glass boundary.
class PreviewLobes {
public:
    RAYLOOM_HD PreviewLobes(const SurfaceInputs& inputs, SurfaceKind kind, const AlbedoTable& table, Vec3 out)
        : table_(table),
          out_(out),
          roughness_(inputs.roughness),
          base_(Ggx::fromRoughness(inputs.roughness)),
          coat_(Ggx::fromRoughness(inputs.clearcoatRoughness)),
          eta_(kind.seenFromFront ? inputs.ior : 1.0F / inputs.ior),
          isLambert_(inputs.ior == 1 && inputs.metallic == 0 && inputs.opacity == 1 && !kind.specularWorkflow) {
        if (isLambert_) {
            diffuse_ = inputs.diffuse / kPi;
            shares_ = {.diffuse = inputs.diffuse, .roughness = 1};
            chances_.cosine = 1;
            return;
        }
        // Schlick's curve reaches 1 at the horizon even where the index is 1 and nothing should reflect.
        const float headOn = square((1.0F - inputs.ior) / (1.0F + inputs.ior));
        dielectric_ = {headOn, saturate(50.0F * headOn)};
        coatFresnel_ = dielectric_ * inputs.clearcoat;
        const float coatAlbedo =
            inputs.clearcoat > 0 ? weigh(coatFresnel_, table.at(inputs.clearcoatRoughness, out.z)) : 0;
        const float underCoat = 1.0F - coatAlbedo;

        const float metal = kind.specularWorkflow ? 0 : inputs.metallic;
        const float seeThrough = (1.0F - metal) * (1.0F - inputs.opacity);
        const bool refracts = kind.solid && inputs.canRefract();
        const float glassShare = refracts ? seeThrough : 0;
        glass_ = underCoat * glassShare;
        const float opaque = underCoat - glass_;
        const float metalShare = glassShare < 1 ? min(1.0F, metal / (1.0F - glassShare)) : 0;

        const Vec3 white = Vec3::all(1.0F);
        headOn_ = mix(white, inputs.diffuse, metalShare) * mix(headOn, 1.0F, metalShare) * opaque;
        grazing_ = mix(Vec3::all(dielectric_.y), inputs.diffuse, metalShare) * opaque;
        if (kind.specularWorkflow) {
            dielectric_ = {maxComponent(inputs.specular), 1};
            headOn_ = inputs.specular * opaque;
            grazing_ = white * opaque;
        }

        // The base gets what the dielectric's highlight leaves. A metal gets back what a single bounce
        // between facets loses (Kulla and Conty 2017).
        const Vec2 albedo = table.at(roughness_, out.z);
        const Vec2 mean = table.mean(roughness_);
        const float toBase = underCoat * max(0.0F, 1.0F - weigh(dielectric_, albedo));
        const Vec3 diffuse = inputs.diffuse * (toBase * (1.0F - metal) * inputs.opacity);
        const float single = min(1.0F, mean.x + mean.y);
        const Vec3 scattered = inputs.diffuse * inputs.diffuse * single / (white - inputs.diffuse * (1.0F - single)) *
                               (underCoat * metal * max(0.0F, 1.0F - albedo.x - albedo.y));
        diffuse_ = diffuse / (kPi * max(1e-4F, 1.0F - weigh(dielectric_, mean)));
        scattered_ = scattered / (kPi * max(1e-4F, 1.0F - single));
        passing_ = refracts ? 0 : toBase * seeThrough;

        shares_ = {diffuse + scattered,
                   headOn_ * albedo.x + grazing_ * albedo.y,
                   roughness_,
                   albedo.x + albedo.y,
                   coatAlbedo,
                   inputs.clearcoatRoughness,
                   passing_};
        chances_ = {average(shares_.diffuse), average(shares_.specular), coatAlbedo, glass_};
        const float total = chances_.cosine + chances_.base + chances_.coat + chances_.glass + passing_;
        const float scale = total > 0 ? 1.0F / total : 0;
        chances_ = {chances_.cosine * scale, chances_.base * scale, chances_.coat * scale, chances_.glass * scale,
                    passing_ * scale};
    }

    /// Everything but the light that passes straight through.
    RAYLOOM_HD BsdfValue evaluate(Vec3 in) const {
        if (in.z <= 0) return glass_ > 0 && in.z < 0 ? evaluateRefraction(in) : BsdfValue{};
        if (isLambert_) return {diffuse_ * in.z, chances_.cosine * in.z / kPi};
        const Vec2 albedo = table_.at(roughness_, in.z);
        BsdfValue result{(diffuse_ * max(0.0F, 1.0F - weigh(dielectric_, albedo)) +
                          scattered_ * max(0.0F, 1.0F - albedo.x - albedo.y)) *
                             in.z,
                         chances_.cosine * in.z / kPi};

        const Vec3 h = normalize(out_ + in);
        const float cosine = dot(out_, h);
        const float grazing = grazingWeight(cosine);
        const auto addReflection = [&](const Ggx& ggx, Vec3 reflectance, float chance) {
            const float density = 0.25F * ggx.visibleDensity(out_, h);
            result.add({reflectance * (density * ggx.unshadowed(out_, in)), chance * density});
        };
        const float boundary = glass_ > 0 ? fresnelDielectric(cosine, eta_) : 0;
        addReflection(base_, mix(headOn_, grazing_, grazing) + Vec3::all(glass_ * boundary),
                      chances_.base + chances_.glass * boundary);
        if (chances_.coat > 0)
            addReflection(coat_, Vec3::all(mix(coatFresnel_.x, coatFresnel_.y, grazing)), chances_.coat);
        return result;
    }

    struct Direction {
        Vec3 in;
        /// If above 0, the light passes straight through, with this weight.
        float passingWeight;
        bool valid;
    };

    RAYLOOM_HD Direction sample(float choice, Vec2 u) const {
        if (choice < chances_.passing) return {-out_, passing_ / chances_.passing, true};
        choice -= chances_.passing;
        if (choice < chances_.cosine) return {sampleCosineHemisphere(u), 0, true};
        choice -= chances_.cosine;

        const Vec3 h = (choice < chances_.coat ? coat_ : base_).sampleVisible(out_, u);
        choice -= chances_.coat + chances_.base;
        const float cosine = dot(out_, h);
        if (chances_.glass > 0 && choice >= chances_.glass * fresnelDielectric(cosine, eta_)) {
            const float cosFar = safeSqrt(1.0F - (1.0F - square(cosine)) / square(eta_));
            const Vec3 in = normalize(h * (cosine / eta_ - cosFar) - out_ / eta_);
            return {in, 0, in.z < 0};
        }
        const Vec3 in = reflect(out_, h);
        return {in, 0, in.z > 0};
    }

    RAYLOOM_HD float passing() const { return passing_; }

    /// Without what a solid refracts, and without the normal.
    RAYLOOM_HD const BsdfShares& shares() const { return shares_; }

    RAYLOOM_HD BsdfSummary summary(Vec3 normal) const {
        const Vec2 albedo = table_.at(roughness_, out_.z);
        return {(diffuse_ + scattered_ * max(0.0F, 1.0F - albedo.x - albedo.y)) * kPi,
                average(headOn_ * albedo.x + grazing_ * albedo.y) + glass_ * dielectric_.x, base_.alpha, normal};
    }

    /// The far side's index over the near side's.
    RAYLOOM_HD float eta() const { return eta_; }

private:
    static RAYLOOM_HD float weigh(Vec2 reflectances, Vec2 albedo) {
        return reflectances.x * albedo.x + reflectances.y * albedo.y;
    }

    /// Walter et al. 2007.
    RAYLOOM_HD BsdfValue evaluateRefraction(Vec3 in) const {
        Vec3 h = normalize(out_ + in * eta_);
        h = h.z < 0 ? -h : h;
        const float cosOut = dot(out_, h);
        const float cosIn = -dot(in, h);
        if (!(cosOut > 0 && cosIn > 0)) return {};
        const float density = (1.0F - fresnelDielectric(cosOut, eta_)) * base_.visibleDensity(out_, h) * cosOut *
                              cosIn / square(cosOut - eta_ * cosIn);
        // Radiance is spread over eta^2 times the solid angle as it comes out.
        return {Vec3::all(glass_ * density * base_.unshadowed(out_, in)), chances_.glass * density * square(eta_)};
    }

    AlbedoTable table_;
    Vec3 out_;
    float roughness_;
    Ggx base_, coat_;
    float eta_;
    /// A short cut, which changes nothing.
    bool isLambert_;
    /// Reflectances head on and at a grazing angle.
    Vec2 dielectric_{}, coatFresnel_{};
    Vec3 headOn_{}, grazing_{};
    Vec3 diffuse_{}, scattered_{};
    BsdfShares shares_{};
    float glass_ = 0;
    float passing_ = 0;
    struct {
        float cosine, base, coat, glass, passing;
    } chances_{};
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

/// `PreviewLobes` in world space. Under a tilted shading normal some directions fall on the wrong side
/// of the true surface. Those are mirrored back, which neither darkens it nor lets light leak.
class Bsdf {
public:
    /// Both normals are on the side of `out`.
    RAYLOOM_HD Bsdf(const SurfaceInputs& inputs, SurfaceKind kind, const AlbedoTable& table, Vec3 out, Vec3 trueNormal,
                    Vec3 shadingNormal)
        : trueNormal_(trueNormal),
          frame_(Frame::around(facing(out, trueNormal, shadingNormal))),
          lobes_(inputs, kind, table, above(frame_.toLocal(out))) {}

    RAYLOOM_HD BsdfValue evaluate(Vec3 in) const {
        const bool reflects = dot(in, trueNormal_) > 0;
        const Vec3 direct = frame_.toLocal(in);
        const Vec3 mirrored = frame_.toLocal(mirror(in));
        BsdfValue result{};
        // As a loop, so that the lobes' code is there once. The second turn is rare.
        for (uint32_t left = ((direct.z > 0) == reflects ? 1 : 0) | ((mirrored.z > 0) == reflects ? 2 : 0); left != 0;
             left &= left - 1) {
            result.add(lobes_.evaluate((left & 1) != 0 ? direct : mirrored));
        }
        return result;
    }

    RAYLOOM_HD BsdfSample sample(float choice, Vec2 u) const {
        const PreviewLobes::Direction chosen = lobes_.sample(choice, u);
        if (!chosen.valid) return {};
        Vec3 in = frame_.toWorld(chosen.in);
        if (chosen.passingWeight > 0) return {in, Vec3::all(chosen.passingWeight), kInfinity, 1};
        if ((dot(in, trueNormal_) > 0) != (chosen.in.z > 0)) in = mirror(in);
        const BsdfValue found = evaluate(in);
        if (!(found.pdf > 0)) return {};
        return {in, found.value / found.pdf, found.pdf, chosen.in.z < 0 ? lobes_.eta() : 1};
    }

    /// The share of light that passes straight through.
    RAYLOOM_HD float passing() const { return lobes_.passing(); }
    RAYLOOM_HD BsdfSummary summary() const { return lobes_.summary(frame_.z); }
    RAYLOOM_HD BsdfShares shares() const {
        BsdfShares result = lobes_.shares();
        result.normal = frame_.z;
        return result;
    }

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
    PreviewLobes lobes_;
};

}  // namespace rayloom
