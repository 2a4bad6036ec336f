#include "rayloom/scene/lights.h"

#include <utility>

#include "rayloom/device/launch.h"

namespace rayloom {
namespace {

/// A guess is enough: it steers sampling, and changes no mean.
float typicalEmission(const Material& material) {
    if (!material.isMapped(Input::Emissive)) return average(max(Vec3{}, material.inputs.emissive));
    const InputMap& map = material.map(Input::Emissive);
    return average(abs(map.scale.xyz()) * 0.25F + abs(map.bias.xyz()));
}

void appendTrianglePowers(const Object& object, const Mesh& mesh, const Materials& materials,
                          std::vector<float>& weights) {
    for (uint32_t triangle = 0; triangle < mesh.triangleCount(); ++triangle) {
        const Material& material = materials.material(materials.materialOf(object.appearance, mesh.subset(triangle)));
        weights.push_back(static_cast<float>(length(object.transform.normal(mesh.areaVector(triangle)))) *
                          typicalEmission(material));
    }
}

}  // namespace

void Lights::requirePlainTexture(TextureId id) const {
    textures_->require(id);
    if (id != TextureId::None && textures_->record(id).tiled) throw Error("a light's texture cannot be a set of tiles");
}

LightId Lights::add(const Light& light) {
    requirePlainTexture(light.texture);
    textures_->hold(light.texture);
    lightsChanged_ = true;
    return lights_.add(light);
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

bool Lights::commit(const Geometry& geometry, const Materials& materials, bool emittersChanged) {
    lightsChanged_ |= emittersChanged;
    const bool changed = lightsChanged_ || environmentsChanged_;
    if (lightsChanged_) commitSources(geometry, materials);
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

void Lights::commitSources(const Geometry& geometry, const Materials& materials) {
    std::vector<LightRecord> records;
    std::vector<LightRecord> distant;
    std::vector<float> weights;
    std::vector<Box> boxes;
    lights_.forEach([&](LightId, const Light& light) {
        const std::optional<FlatLight> flat = flatten(light);
        if (!flat) return;
        if (flat->record.kind == LightKind::Distant) return distant.push_back(flat->record);
        records.push_back(flat->record);
        weights.push_back(flat->weight);
        boxes.push_back(flat->bounds);
    });
    distantCount_ = static_cast<uint32_t>(distant.size());
    records.insert(records.end(), distant.begin(), distant.end());
    records_ = {*device_, records};
    tree_ = {*device_, Buffer<Box>(*device_, boxes).span()};

    std::vector<EmissiveObject> emissive;
    std::vector<uint32_t> firstSourceOf;
    geometry.forEachObject([&](ObjectId id, const Object& object) {
        if (!materials.appearance(object.appearance).emits) return;
        emissive.push_back({static_cast<uint32_t>(weights.size()), id});
        firstSourceOf.resize(indexOf(id) + 1, emissive.back().first);
        appendTrianglePowers(object, geometry.mesh(object.mesh), materials, weights);
    });
    emissiveTriangleCount_ =
        std::ranges::count_if(std::span(weights).subspan(boxes.size()), [](float weight) { return weight > 0; });
    emissiveObjects_ = {*device_, emissive};
    firstSourceOf_ = {*device_, firstSourceOf};
    sourceStarts_ = {*device_, distributionStarts(weights)};
}

void Lights::commitEnvironments() {
    std::vector<EnvironmentRecord> records;
    environments_.forEach([&](EnvironmentId, const EnvironmentEntry& entry) {
        const Environment& source = entry.environment;
        const EnvironmentRecord record{source.transform.as<float>(),
                                       source.transform.inverse().as<float>(),
                                       max(Vec3{}, source.radiance),
                                       source.texture,
                                       {entry.cellStarts.span()},
                                       entry.columns,
                                       entry.rows,
                                       source.links,
                                       source.cameraVisible};
        if (record.toLight.isFinite() && isFinite(record.radiance) && maxComponent(record.radiance) > 0)
            records.push_back(record);
    });
    environmentRecords_ = {*device_, records};
}

bool Lights::hasVisibleEnvironment() const {
    bool visible = false;
    environments_.forEach(
        [&](EnvironmentId, const EnvironmentEntry& entry) { visible |= entry.environment.cameraVisible; });
    return visible;
}

LightsView Lights::view() const {
    return {records_.span(),
            distantCount_,
            environmentRecords_.span(),
            {sourceStarts_.span()},
            emissiveObjects_.span(),
            firstSourceOf_.data(),
            tree_.view()};
}

size_t Lights::bytes() const {
    size_t total = records_.bytes() + environmentRecords_.bytes() + sourceStarts_.bytes() + emissiveObjects_.bytes() +
                   firstSourceOf_.bytes();
    environments_.forEach([&](EnvironmentId, const EnvironmentEntry& entry) { total += entry.cellStarts.bytes(); });
    return total;
}

}  // namespace rayloom
