#pragma once

#include <pxr/usd/usd/stage.h>
#include <tbb/concurrent_unordered_map.h>

#include "rayloom/usd/problems.h"
#include "rayloom/usd/reader/collections.h"

namespace rayloom::usd {

/// Gives what `UsdShadeMaterialBindingAPI::ComputeBoundMaterial` does, in a time that does not grow with the number of
/// collections. It is thread-safe, and good until the stage's next edit.
class BindingResolver {
public:
    /// The first of `purposes` that gives a material wins. An empty one is all-purpose.
    BindingResolver(UsdStageWeakPtr stage, TfTokenVector purposes)
        : stage_(std::move(stage)), purposes_(std::move(purposes)) {}

    struct Bound {
        /// In its prototype, if it is instanced. Empty if there is none.
        SdfPath material;
        /// Whether prims elsewhere on the stage may change the answer by coming or going.
        bool isFragile = false;
    };

    /// `path` may lead through instances.
    Bound resolve(const SdfPath& path, Problems& problems);

private:
    struct Binding {
        TfToken purpose;
        /// As in `Bound`. `target` is as authored.
        SdfPath material, target;
        bool beatsDescendants = false;
    };

    /// What one prim binds.
    struct Bindings {
        std::vector<Binding> direct;
        /// By their numbers in `collections`.
        std::vector<Binding> byCollection;
        CollectionIndex collections;
        bool lacksApi = false;
    };

    /// The prims with bindings at and above a path, nearest first.
    struct Scope {
        std::shared_ptr<const Bindings> own;
        std::shared_ptr<const Scope> above;
    };

    template <class T> struct Once {
        std::once_flag flag;
        std::shared_ptr<const T> value;
    };

    std::shared_ptr<const Bindings> read(const UsdPrim& prim) const;
    std::shared_ptr<const Scope> scopeOf(const SdfPath& path);
    std::shared_ptr<const Scope> sharedScopeOf(const SdfPath& path);

    UsdStageWeakPtr stage_;
    TfTokenVector purposes_;
    tbb::concurrent_unordered_map<SdfPath, Once<Scope>, SdfPath::Hash> ancestors_;
    tbb::concurrent_unordered_map<SdfPath, Once<Bindings>, SdfPath::Hash> inPrototypes_;
};

}  // namespace rayloom::usd
