#include "rayloom/render/preview/find_key_lights.h"

#include <numeric>

namespace rayloom {
namespace {

/// Each costs every pixel the same, near or far.
constexpr size_t kMostKeyLights = 128;

KeyLight keyOf(const FlatLight& light, uint32_t emitter) {
    const LightRecord& record = light.record;
    const Vec3 back = normalizeOr(record.toWorld.normal({0, 0, 1}), {0, 0, 1});
    KeyLight key{
        .position = record.toWorld.origin(),
        .radius = std::sqrt(light.shownSize / kPi),
        .intensity = record.radiance * light.shownSize,
        .axis = -back,
        .emitter = emitter,
        .links = record.links,
        .shaped = record.shaping.focus > 0 || record.shaping.coneAngle < kPi || record.shaping.coneSoftness > 0,
        .seen = true};
    switch (record.kind) {
    case LightKind::Distant:
        key.distant = true;
        key.position = back;
        key.radius = std::sqrt(2 * record.coneHeight);
        key.seen = false;
        break;
    case LightKind::Point:
        key.radius = 0;
        key.seen = false;
        break;
    case LightKind::Rect:
    case LightKind::Disk: key.flatness = 1; break;
    case LightKind::Sphere:
    case LightKind::Cylinder: key.shadowMargin = length(record.toWorld.column(1)); break;
    }
    return key;
}

KeyLight keyOf(const EmissiveSphere& sphere) {
    return {.position = sphere.toWorld.origin(),
            .radius = std::sqrt(sphere.projectedArea / kPi),
            .intensity = sphere.radiance * sphere.projectedArea,
            .axis = {0, 0, 1},
            .object = sphere.object,
            .seen = true};
}

/// A connected component of emissive triangles.
struct Component {
    Vec3d power{}, weightedPosition{}, areaVector{};
    double area = 0;

    void add(const EmissiveTriangle& triangle) {
        const Vec3d across = cross(triangle.edge1.as<double>(), triangle.edge2.as<double>()) * 0.5;
        const Vec3d own = triangle.radiance.as<double>() * length(across);
        power += own;
        weightedPosition +=
            (triangle.corner + (triangle.edge1 + triangle.edge2) / 3).as<double>() * (own.x + own.y + own.z);
        areaVector += across;
        area += length(across);
    }

    KeyLight key(ObjectId object) const {
        // What is not flat is taken to be closed, and so shows a quarter of itself from any side.
        const double flat = length(areaVector);
        const double shown = flat + (area - flat) / 4;
        return {.position = (weightedPosition / (power.x + power.y + power.z)).as<float>(),
                .radius = static_cast<float>(std::sqrt(shown / std::numbers::pi)),
                .intensity = (power * (shown / area)).as<float>(),
                .flatness = static_cast<float>(flat / shown),
                .axis = normalizeOr(areaVector.as<float>(), {0, 0, 1}),
                .object = object,
                .twoSided = true,
                .seen = true};
    }
};

void addComponents(const Mesh& mesh, std::span<const EmissiveTriangle> triangles, std::vector<KeyLight>& keys) {
    // Union-find over the points. Without indices, nothing says what hangs together, so all of it does.
    std::vector<uint32_t> parents(mesh.points.size());
    if (mesh.indexed) std::iota(parents.begin(), parents.end(), 0);
    const auto rootOf = [&](uint32_t point) {
        while (parents[point] != point) point = parents[point] = parents[parents[point]];
        return point;
    };
    const auto isLit = [](const EmissiveTriangle& triangle) { return maxComponent(triangle.radiance) > 0; };
    for (const EmissiveTriangle& triangle : triangles) {
        const Triangle corners = mesh.triangle(triangle.triangle);
        if (!isLit(triangle)) continue;
        for (const uint32_t other : {corners.y, corners.z}) {
            const uint32_t root = rootOf(corners.x);
            parents[rootOf(other)] = root;
        }
    }
    std::map<uint32_t, Component> components;
    for (const EmissiveTriangle& triangle : triangles) {
        if (isLit(triangle)) components[rootOf(mesh.triangle(triangle.triangle).x)].add(triangle);
    }
    for (const auto& [root, component] : components) keys.push_back(component.key(triangles.front().object));
}

KeyLight merge(std::span<const KeyLight> keys, const Box& box) {
    if (keys.size() == 1) return keys.front();
    KeyLight merged{.radius = length(box.extent()) / 2, .shadowMargin = length(box.extent()) / 2};
    Vec3d center{};
    for (const KeyLight& key : keys) {
        const Vec3 mean = key.intensity * mix(1.0F, key.twoSided ? 0.5F : 0.25F, key.flatness);
        merged.intensity += mean;
        center += key.position.as<double>() * double{average(mean)};
    }
    merged.position = (center / double{average(merged.intensity)}).as<float>();
    return merged;
}

/// Halves them across their longest side until each part has its share of the room.
void addMerged(std::span<KeyLight> keys, size_t room, std::vector<KeyLight>& merged) {
    if (keys.size() <= room) {
        merged.insert(merged.end(), keys.begin(), keys.end());
        return;
    }
    Box box = Box::empty();
    for (const KeyLight& key : keys) box.grow(Box{key.position, key.position}.padded(Vec3::all(key.radius)));
    if (room == 1) return merged.push_back(merge(keys, box));
    const size_t half = keys.size() / 2;
    std::ranges::nth_element(keys, keys.begin() + static_cast<ptrdiff_t>(half), {},
                             [axis = largestAxis(box.extent())](const KeyLight& key) { return key.position[axis]; });
    addMerged(keys.first(half), room / 2, merged);
    addMerged(keys.subspan(half), room / 2, merged);
}

}  // namespace

std::vector<KeyLight> findKeyLights(const SceneStore& scene) {
    std::vector<KeyLight> keys;
    std::vector<KeyLight> placed;
    const std::vector<FlatLight> lights = scene.lights().flatLights();
    for (uint32_t emitter = 0; emitter < lights.size(); ++emitter) {
        const KeyLight key = keyOf(lights[emitter], emitter);
        if (maxComponent(key.intensity) > 0) (key.distant ? keys : placed).push_back(key);
    }
    const std::span<const EmissiveTriangle> onDevice = scene.lights().view().emitters.triangles;
    const std::vector<EmissiveTriangle> emissive = download(scene.device(), onDevice.data(), onDevice.size());
    for (std::span rest(emissive); !rest.empty();) {
        const Mesh& mesh = scene.geometry().mesh(scene.geometry().meshOf(rest.front().object));
        addComponents(mesh, rest.first(mesh.triangleCount()), placed);
        rest = rest.subspan(mesh.triangleCount());
    }
    const std::span<const EmissiveSphere> spheres = scene.lights().view().emitters.spheres;
    for (const EmissiveSphere& sphere : download(scene.device(), spheres.data(), spheres.size())) {
        if (maxComponent(sphere.radiance) > 0) placed.push_back(keyOf(sphere));
    }
    addMerged(placed, kMostKeyLights, keys);
    return keys;
}

}  // namespace rayloom
