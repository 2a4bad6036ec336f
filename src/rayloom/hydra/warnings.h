#pragma once

#include <pxr/imaging/hd/sceneIndex.h>

#include <set>

#include "rayloom/hydra/convert.h"

namespace rayloom::hydra {

/// Hydra has paths of its own for what is instanced. This gives the first instance's path on the stage, which a user knows.
SdfPath stagePathOf(const HdSceneIndexBase& scene, const SdfPath& prim);

/// Gives the host one warning for each prim with problems, and does not repeat it on later frames.
class Warnings {
public:
    void setScene(const HdSceneIndexBaseRefPtr& scene) { scene_ = scene; }
    void report(const SdfPath& prim, const std::vector<std::string>& problems);

private:
    HdSceneIndexBasePtr scene_;
    std::set<std::string> given_;
};

}  // namespace rayloom::hydra
