#pragma once

#include <pxr/imaging/hd/sceneIndex.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Hydra has paths of its own for what is instanced. They mean nothing to a user, and differ from run to run.
class StagePaths {
public:
    void setScene(const HdSceneIndexBaseRefPtr& scene) { scene_ = scene; }

    /// A prim's path on the stage; if it is instanced, that of its first instance.
    SdfPath of(const SdfPath& prim) const;

    /// Puts things in an order that repeats. `idOf` gives each one's path in Hydra.
    template <class Things, class IdOf> auto sorted(const Things& things, const IdOf& idOf) const {
        std::vector<typename Things::value_type> result(things.begin(), things.end());
        if (result.size() < 2) return result;
        std::vector<std::pair<std::array<SdfPath, 2>, typename Things::value_type>> keyed(result.size());
        tbb::parallel_for(size_t{0}, keyed.size(), [&](size_t i) {
            // Two instancers may share a prototype.
            const SdfPath& id = idOf(result[i]);
            keyed[i] = {{of(id), of(instancerOf(id))}, result[i]};
        });
        tbb::parallel_sort(keyed);
        std::ranges::transform(keyed, result.begin(), [](const auto& each) { return each.second; });
        return result;
    }

private:
    HdContainerDataSourceHandle dataOf(const SdfPath& prim) const;
    SdfPath instancerOf(const SdfPath& prim) const;

    HdSceneIndexBasePtr scene_;
};

}  // namespace rayloom::usd
