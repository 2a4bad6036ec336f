#pragma once

#include <optional>

#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/light/emitters.h"

namespace rayloom {

/// A scene's lights, and what it takes to sample them.
class Lights {
public:
    Lights(Device& device, Textures& textures) : device_(&device), textures_(&textures) {}

    /// A light holds its texture.
    LightId add(const Light& light);
    void set(LightId id, const Light& light);
    void remove(LightId id);
    EnvironmentId addEnvironment(const Environment& environment);
    void setEnvironment(EnvironmentId id, const Environment& environment);
    void removeEnvironment(EnvironmentId id);

    /// What lights a scene that has no light and no emitter. At first, nothing does.
    void setFallback(const std::optional<Environment>& fallback);
    /// Whether that, or another stand-in for a light, is in use as of the last commit.
    bool hasStandIn() const;

    /// Returns whether anything changed.
    bool commit(const FlatScene& scene, const Geometry& geometry, bool emittersChanged);

    LightsView view() const;
    uint32_t count() const { return lights_.size(); }
    uint32_t idEnd() const { return lights_.end(); }
    void require(LightId id) const { lights_.require(id); }
    /// By id, relative to the origin of the last commit, and each times its entry in `strengths`, if that has any.
    std::vector<FlatLight> flatLights(std::span<const float> strengths = {}) const;
    uint32_t environmentCount() const { return environments_.size(); }
    /// As of the last commit.
    size_t emissiveTriangleCount() const { return emitters_->litTriangleCount(); }
    size_t emissiveSphereCount() const { return emitters_->litSphereCount(); }
    /// A commit that changes any of them makes new ones, and leaves these to whoever holds them.
    const std::shared_ptr<const Emitters>& emitters() const { return emitters_; }
    /// Goes up with each commit that changes an environment.
    uint64_t environmentVersion() const { return environmentVersion_; }
    /// Whether some objects cast a light's shadows and others do not.
    bool hasShadowLinks() const { return hasShadowLinks_; }
    bool hasVisibleEnvironment() const;
    size_t bytes() const;

private:
    struct EnvironmentEntry {
        Environment environment;
        Buffer<uint32_t> cellStarts;
        uint32_t columns = 0, rows = 0;
    };

    void requirePlainTexture(TextureId id) const;
    void commitEmitters(const FlatScene& scene, const Geometry& geometry);
    void commitEnvironments();

    Device* device_;
    Textures* textures_;
    Slots<LightId, Light> lights_{"light"};
    Slots<EnvironmentId, EnvironmentEntry> environments_{"environment"};
    std::optional<Environment> fallback_;
    Vec3 origin_{};
    bool usesFallback_ = false;
    bool lightsChanged_ = false;
    bool environmentsChanged_ = false;
    bool hasShadowLinks_ = false;

    std::shared_ptr<const Emitters> emitters_ = std::make_shared<Emitters>();
    Buffer<EnvironmentRecord> environmentRecords_;
    uint64_t environmentVersion_ = 0;
};

}  // namespace rayloom
