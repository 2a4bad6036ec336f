#pragma once

#include <optional>

#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/light/sources.h"

namespace rayloom {

/// Everything that gives light, as kernels read it.
struct LightsView {
    SourcesView sources;
    std::span<const EnvironmentRecord> environments;
};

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
    /// As of the last commit.
    bool usesFallback() const { return usesFallback_; }

    /// Returns whether anything changed.
    bool commit(const FlatScene& scene, const Geometry& geometry, const Materials& materials, bool emittersChanged);

    LightsView view() const;
    uint32_t count() const { return lights_.size(); }
    uint32_t idEnd() const { return lights_.end(); }
    void require(LightId id) const { lights_.require(id); }
    /// By id, relative to the origin of the last commit, and each times its entry in `strengths`, if that has any.
    std::vector<FlatLight> flatLights(std::span<const float> strengths = {}) const;
    uint32_t environmentCount() const { return environments_.size(); }
    /// As of the last commit.
    size_t emissiveTriangleCount() const { return sources_->litTriangleCount(); }
    size_t emissiveSphereCount() const { return sources_->litSphereCount(); }
    /// A commit that changes any of them makes new ones, and leaves these to whoever holds them.
    const std::shared_ptr<const Sources>& sources() const { return sources_; }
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
    void commitSources(const FlatScene& scene, const Geometry& geometry, const Materials& materials);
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

    std::shared_ptr<const Sources> sources_ = std::make_shared<Sources>();
    Buffer<EnvironmentRecord> environmentRecords_;
    uint64_t environmentVersion_ = 0;
};

/// The light that each cell of an environment map's grid sends.
struct WeighCells {
    TextureRecord texture;
    uint32_t columns, rows;
    float* weights;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t column = i % columns;
        const uint32_t row = i / columns;
        // Filtering carries a texel's light into the cells next to it, so those count it too.
        const auto edge = [](uint32_t cell, uint32_t cells, int32_t texels) {
            return static_cast<int32_t>(int64_t{cell} * texels / cells);
        };
        const int32_t left = edge(column, columns, texture.width);
        const int32_t right = edge(column + 1, columns, texture.width);
        const int32_t bottom = edge(row, rows, texture.height);
        const int32_t top = edge(row + 1, rows, texture.height);
        constexpr float kBorderWeight = 1.0F / 6.0F;
        float sum = 0;
        float total = 0;
        for (int32_t y = bottom - 1; y <= top; ++y) {
            for (int32_t x = left - 1; x <= right; ++x) {
                const float weight =
                    (x < left || x == right ? kBorderWeight : 1.0F) * (y < bottom || y == top ? kBorderWeight : 1.0F);
                sum +=
                    weight *
                    max(0.0F,
                        average(
                            texture.texel((x + texture.width) % texture.width, clamp(y, 0, texture.height - 1)).xyz()));
                total += weight;
            }
        }
        weights[i] = sum / total * std::sin(kPi * (static_cast<float>(row) + 0.5F) / static_cast<float>(rows));
    }
};

}  // namespace rayloom
