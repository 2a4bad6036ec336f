#pragma once

#include "rayloom/scene/flat_scene.h"
#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/light/lights.h"
#include "rayloom/scene/light/link_table.h"
#include "rayloom/scene/world/worlds.h"

namespace rayloom {

/// An editable scene on one device. Edit its parts, then `commit`. An edit that throws changes nothing.
class SceneStore {
public:
    explicit SceneStore(std::shared_ptr<Device> device);
    SceneStore(const SceneStore&) = delete;
    SceneStore& operator=(const SceneStore&) = delete;
    ~SceneStore() = default;

    Device& device() const { return *device_; }
    const std::shared_ptr<Device>& sharedDevice() const { return device_; }
    Textures& textures() { return textures_; }
    Materials& materials() { return materials_; }
    Geometry& geometry() { return geometry_; }
    Lights& lights() { return lights_; }
    Worlds& worlds() { return worlds_; }
    Links& links() { return links_; }
    const Textures& textures() const { return textures_; }
    const Materials& materials() const { return materials_; }
    const Geometry& geometry() const { return geometry_; }
    const Lights& lights() const { return lights_; }

    /// Uploads what the edits touched, and builds or refits each BLAS, and the TLAS, as needed.
    void commit();
    /// Goes up with each commit that changes anything.
    uint64_t version() const { return version_; }
    FlatScene flat() const;

    /// Bytes of device memory, by part.
    std::map<std::string, size_t> memory() const;

private:
    std::shared_ptr<Device> device_;
    AttributeStore attributes_;
    Textures textures_;
    Materials materials_;
    Geometry geometry_;
    Lights lights_;
    Links links_;
    Worlds worlds_;
    /// Kept until a commit gets through, in case it throws.
    Changes pending_;
    uint64_t version_ = 0;
};

}  // namespace rayloom
