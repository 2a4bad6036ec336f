#include "rayloom/math/sampling.h"
#include "rayloom/scene/geometry/shapes.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {
namespace {

constexpr uint32_t kSides = 80;
constexpr int kSphereFrequency = 16;

/// A circle about the Z axis, with the normal's parts away from the axis and along it.
struct Ring {
    float radius, z;
    Vec2 normal;
};

/// Adds the surface through rings that go from the bottom up.
void addLathe(std::span<const Ring> rings, Mesh& mesh) {
    std::vector<float>& normals = mesh.attributes.front().values;
    for (size_t row = 0; row < rings.size(); ++row) {
        const Ring& ring = rings[row];
        const auto first = static_cast<uint32_t>(mesh.points.size());
        for (uint32_t side = 0; side < kSides; ++side) {
            const Vec2 around = onCircle(static_cast<float>(side) / kSides);
            mesh.points.push_back({around.x * ring.radius, around.y * ring.radius, ring.z});
            normals.insert(normals.end(), {around.x * ring.normal.x, around.y * ring.normal.x, ring.normal.y});
            const uint32_t here = first + side;
            const uint32_t next = first + (side + 1) % kSides;
            if (row > 0 && rings[row - 1].radius > 0) mesh.triangles.push_back({here - kSides, next - kSides, next});
            if (row > 0 && ring.radius > 0) mesh.triangles.push_back({here - kSides, next, here});
        }
    }
}

void addCylinder(const ImplicitForm& form, Mesh& mesh) {
    const float half = form.height / 2;
    const float taper = form.bottomRadius - form.topRadius;
    const Vec2 normal = Vec2{form.height, taper} * (1 / std::hypot(form.height, taper));
    std::vector<Ring> side{{form.bottomRadius, -half, normal}, {form.topRadius, half, normal}};
    // Normals blend badly over a face that narrows much, so each ring is at most twice as wide as the next.
    for (int halvings = 1; halvings < 7; ++halvings) {
        if (const float radius = std::ldexp(1.0F, -halvings); radius > min(form.bottomRadius, form.topRadius))
            side.push_back({radius, form.height * (form.bottomRadius - radius) / taper - half, normal});
    }
    std::ranges::sort(side, {}, &Ring::z);
    addLathe(std::array{Ring{0, -half, {0, -1}}, Ring{form.bottomRadius, -half, {0, -1}}}, mesh);
    addLathe(side, mesh);
    addLathe(std::array{Ring{form.topRadius, half, {0, 1}}, Ring{0, half, {0, 1}}}, mesh);
}

void addCapsule(const ImplicitForm& form, Mesh& mesh) {
    constexpr float kStep = 2 * kPi / kSides;
    // Half of what the flat faces lose.
    constexpr float kSwell = 1 + kStep * kStep / 8;
    const float taper = form.bottomRadius - form.topRadius;
    // Where the side touches both ends.
    const float tangent = taper == 0 ? 0 : std::asin(clamp(taper / form.height, -1.0F, 1.0F));
    std::vector<Ring> rings;
    const auto addArc = [&](float radius, float centre, float from, float to) {
        const float steps = std::ceil((to - from) / kStep - 1e-3F);
        for (int step = 0; steps > 0 && static_cast<float>(step) <= steps; ++step) {
            const float latitude = mix(from, to, static_cast<float>(step) / steps);
            const Vec2 normal{std::fabs(latitude) > kPi / 2 - 1e-4F ? 0 : std::cos(latitude), std::sin(latitude)};
            rings.push_back({kSwell * radius * normal.x, centre + kSwell * radius * normal.y, normal});
        }
    };
    addArc(form.bottomRadius, -form.height / 2, -kPi / 2, tangent);
    addArc(form.topRadius, form.height / 2, tangent, kPi / 2);
    addLathe(rings, mesh);
}

}  // namespace

Mesh makeMesh(const ImplicitForm& form) {
    if (form.kind == ImplicitKind::Sphere) return makeSphere(kSphereFrequency);
    Mesh mesh{.attributes = {{"normals", Interpolation::Point, 3, {}}}};
    form.kind == ImplicitKind::Cylinder ? addCylinder(form, mesh) : addCapsule(form, mesh);
    mesh.sources.resize(mesh.triangles.size());
    return mesh;
}

Tessellation tessellate(const ImplicitShape& shape, const TessellationInput& input) {
    if (!isFinite(Vec3d{shape.bottomRadius, shape.topRadius, shape.height}))
        throw Error("its radius or its height is not finite");
    const double radius = max(std::fabs(shape.bottomRadius), std::fabs(shape.topRadius));
    if (radius == 0) return {.copies = {}};
    ImplicitForm form{shape.kind, static_cast<float>(std::fabs(shape.bottomRadius) / radius),
                      static_cast<float>(std::fabs(shape.topRadius) / radius)};
    Vec3d scale = Vec3d::all(radius);
    if (shape.kind == ImplicitKind::Cylinder) scale.z = shape.height;
    if (shape.kind == ImplicitKind::Capsule) form.height = static_cast<float>(std::fabs(shape.height) / radius);
    const auto unit = [&](int step) {
        const int axis = (shape.axis + step) % 3;
        return Vec3d{axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
    };

    Tessellation result{.shared = form,
                        .copies = {AffineD::fromColumns(unit(1), unit(2), unit(0), {}) * AffineD::scaling(scale)}};
    for (const TfToken& name : input.wanted) {
        const auto found = input.primvars.find(name);
        if (found == input.primvars.end()) continue;
        if (found->second.interpolation != HdInterpolationConstant && found->second.value.GetArraySize() > 1) {
            input.problems.push_back(
                format("primvar '{}' is ignored: this kind of shape has no points or faces for it", name.GetString()));
        } else if (std::optional<Primvar> primvar = input.find(name, {1, 1, 1, 1})) {
            result.copyPrimvars.push_back(*std::move(primvar));
        }
    }
    return result;
}

}  // namespace rayloom::usd
