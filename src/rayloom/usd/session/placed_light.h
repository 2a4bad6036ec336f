#pragma once

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/reader/light_description.h"
#include "rayloom/usd/reader/source.h"
#include "rayloom/usd/session/link_groups.h"

namespace rayloom::usd {

class Session;

/// A light prim's way into the scene, with all of its instances.
class PlacedLight {
public:
    PlacedLight(SdfPath id, TfToken type) : id_(std::move(id)), type_(std::move(type)) {}

    /// Reads it from its stage, if it has one. Hydra syncs lights one at a time, and this can run on all at once.
    void gather();
    /// Follows `gather`.
    void link(LinkGroups& groups);
    void apply(Session& session);
    void withdraw(SceneStore& scene);

    const TfToken& type() const { return type_; }
    std::pair<SdfPath, SdfPath> sortKey() const { return {placements.empty() ? id_ : placements.front().path, id_}; }

    // From Hydra. The description is given only with no source.
    std::shared_ptr<const Source> source;
    LightDescription description;
    std::vector<Placement> placements;

private:
    SdfPath id_;
    TfToken type_;
    /// By placement.
    std::vector<LightLinks> links_;
    std::vector<LightId> lights_;
    std::vector<EnvironmentId> environments_;
};

}  // namespace rayloom::usd
