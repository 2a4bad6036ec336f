#pragma once

#include "rayloom/scene/scene_store.h"

namespace rayloom::usd {

/// A neutral dome for a stage with no light: brighter overhead, with a soft key from the front left, so that form
/// shows.
class StudioLight {
public:
    struct Wish {
        bool isWanted, isZUp, cameraVisible;

        bool operator==(const Wish&) const = default;
    };

    /// It stays out of a scene that a program has given a light of its own. Returns whether anything changed.
    bool update(SceneStore& scene, Wish wish);
    bool isOn() const { return dome_.has_value(); }

private:
    std::optional<EnvironmentId> dome_;
    Wish wish_{};
};

}  // namespace rayloom::usd
