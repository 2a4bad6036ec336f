#include "rayloom/scene/light/lights.h"

#include <utility>

#include "rayloom/device/launch.h"
#include "rayloom/scene/light/distribution_starts.h"
#include "rayloom/scene/light/weigh_cells.h"

namespace rayloom {

void Lights::requirePlainTexture(TextureId id) const {
    textures_->require(id);
    if (id != TextureId::None && textures_->record(id).tiled) throw Error("a light's texture cannot be a set of tiles");
}

LightId Lights::add(const Light& light) {
    requirePlainTexture(light.texture);
    const LightId id = lights_.add({});
    set(id, light);
    return id;
}

void Lights::set(LightId id, const Light& light) {
    Light& stored = lights_[id];
    requirePlainTexture(light.texture);
    textures_->hold(light.texture);
    textures_->release(std::exchange(stored, light).texture);
    lightsChanged_ = true;
}

void Lights::remove(LightId id) {
    textures_->release(lights_[id].texture);
    lights_.remove(id);
    lightsChanged_ = true;
}

EnvironmentId Lights::addEnvironment(const Environment& environment) {
    requirePlainTexture(environment.texture);
    const EnvironmentId id = environments_.add({});
    setEnvironment(id, environment);
    return id;
}

void Lights::setEnvironment(EnvironmentId id, const Environment& environment) {
    EnvironmentEntry& entry = environments_[id];
    if (environment.texture != entry.environment.texture) {
        EnvironmentEntry fresh;
        if (environment.texture != TextureId::None) {
            constexpr int32_t kMostColumns = 2048;
            requirePlainTexture(environment.texture);
            const TextureRecord& texture = textures_->record(environment.texture);
            fresh.columns = min(texture.width, kMostColumns);
            fresh.rows = min(texture.height, kMostColumns / 2);
            const Buffer<float> weights(*device_, size_t{fresh.columns} * fresh.rows);
            launch(*device_, "scene/environment", weights.size(),
                   WeighCells{texture, fresh.columns, fresh.rows, weights.data()});
            fresh.cellStarts = {*device_, distributionStarts(weights.download())};
        }
        textures_->hold(environment.texture);
        textures_->release(entry.environment.texture);
        entry = std::move(fresh);
    }
    entry.environment = environment;
    environmentsChanged_ = true;
}

void Lights::removeEnvironment(EnvironmentId id) {
    textures_->release(environments_[id].environment.texture);
    environments_.remove(id);
    environmentsChanged_ = true;
}

void Lights::setFallback(const std::optional<Environment>& fallback) {
    environmentsChanged_ |= std::exchange(fallback_, fallback) != fallback;
}

bool Lights::commit(const FlatScene& scene, const Geometry& geometry, bool emittersChanged) {
    lightsChanged_ |= emittersChanged;
    origin_ = geometry.origin();
    const bool changed = lightsChanged_ || environmentsChanged_;
    if (lightsChanged_) commitEmitters(scene, geometry);
    const bool dark = fallback_ && count() + environmentCount() + emissiveTriangleCount() + emissiveSphereCount() == 0;
    environmentsChanged_ |= std::exchange(usesFallback_, dark) != dark;
    if (environmentsChanged_) commitEnvironments();
    lightsChanged_ = environmentsChanged_ = false;
    if (changed) {
        hasShadowLinks_ = false;
        const auto note = [&](LightLinks links) { hasShadowLinks_ |= links.shadowing < LinkGroup::Nothing; };
        lights_.forEach([&](LightId, const Light& light) { note(light.links); });
        environments_.forEach([&](EnvironmentId, const EnvironmentEntry& entry) { note(entry.environment.links); });
    }
    return changed;
}

std::vector<FlatLight> Lights::flatLights(std::span<const float> strengths) const {
    std::vector<FlatLight> flat(lights_.end());
    lights_.forEach([&](LightId id, Light light) {
        if (!strengths.empty()) light.emission = light.emission * strengths[indexOf(id)];
        light.transform = light.transform.relativeTo(origin_);
        flat[indexOf(id)] = flatten(light);
    });
    return flat;
}

void Lights::commitEmitters(const FlatScene& scene, const Geometry& geometry) {
    const std::vector<FlatLight> flat = flatLights();
    std::vector<EmitterOffsets> offsets(1);
    geometry.forEachEmissiveObject([&](ObjectId id, const Object& object) {
        EmitterOffsets next = offsets.back();
        offsets.resize(indexOf(id) + 1, next);
        const MeshTraits mesh = geometry.traits(object.mesh);
        next.sphere += mesh.isSphere ? 1 : 0;
        next.triangle += mesh.isSphere ? 0 : mesh.triangleCount;
        offsets.push_back(next);
        if (flat.size() + next.triangle + next.sphere > Emitters::kMostEmitters)
            throw Error("the scene has more than {} lights and emissive triangles", Emitters::kMostEmitters);
    });
    emitters_ = std::make_shared<Emitters>(*device_, scene, flat, offsets);
}

void Lights::commitEnvironments() {
    std::vector<EnvironmentRecord> records;
    const auto add = [&](EnvironmentId, const EnvironmentEntry& entry) {
        const Environment& given = entry.environment;
        const EnvironmentRecord record{.toWorld = given.transform.as<float>(),
                                       .toLight = given.transform.inverse().as<float>(),
                                       .radiance = max(Vec3{}, given.radiance),
                                       .texture = given.texture,
                                       .cells = {entry.cellStarts.span()},
                                       .columns = entry.columns,
                                       .rows = entry.rows,
                                       .links = given.links,
                                       .cameraVisible = given.cameraVisible};
        if (record.toLight.isFinite() && isFinite(record.radiance) && maxComponent(record.radiance) > 0)
            records.push_back(record);
    };
    environments_.forEach(add);
    if (usesFallback_) add({}, {*fallback_});
    environmentRecords_ = {*device_, records};
    ++environmentVersion_;
}

bool Lights::hasStandIn() const {
    bool found = usesFallback_;
    environments_.forEach([&](EnvironmentId, const EnvironmentEntry& entry) { found |= entry.environment.isStandIn; });
    return found;
}

bool Lights::hasVisibleEnvironment() const {
    bool visible = usesFallback_ && fallback_->cameraVisible;
    environments_.forEach(
        [&](EnvironmentId, const EnvironmentEntry& entry) { visible |= entry.environment.cameraVisible; });
    return visible;
}

LightsView Lights::view() const { return {emitters_->view(), environmentRecords_.span()}; }

size_t Lights::bytes() const {
    size_t total = emitters_->bytes() + environmentRecords_.bytes();
    environments_.forEach([&](EnvironmentId, const EnvironmentEntry& entry) { total += entry.cellStarts.bytes(); });
    return total;
}

}  // namespace rayloom
