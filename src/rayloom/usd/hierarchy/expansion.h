#pragma once

#include <pxr/usd/usd/prim.h>

#include <unordered_map>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Below a prototype of a point instancer, which may itself be a class or under an over.
inline bool isDrawnChild(const UsdPrim& prim) { return prim.IsLoaded() && prim.GetSpecifier() == SdfSpecifierDef; }

/// The prims whose children are those of `prim`.
inline UsdPrimSiblingRange childrenOf(const UsdPrim& prim) {
    return (prim.IsInstance() ? prim.GetPrototype() : prim).GetFilteredChildren(UsdPrimIsActive);
}

/// Counts the prims that instancing expands to without expanding them, since a small file can ask for any number.
class Expansion {
public:
    static constexpr size_t kMostPrimLevels = 1000;
    static constexpr size_t kMostInstancerLevels = 64;

    /// Brings `cyclic`, the point instancers that are among their own prototypes, up to date for those that it meets.
    explicit Expansion(SdfPathSet& cyclic) : cyclic_(&cyclic) {}

    /// Throws if all that were added are past a limit on size or nesting.
    void add(const UsdPrim& root);

private:
    struct Size {
        double prims = 0;
        size_t levels = 0, instancerLevels = 0;

        void add(const Size& other);
    };

    Size sizeOf(const UsdPrim& prim, Size above);
    Size sizeBelow(const UsdPrim& prim, Size above);
    void check(const Size& size) const;

    SdfPathSet* cyclic_;
    /// For prototypes and instancers. Unset while an instancer's is being worked out.
    std::unordered_map<SdfPath, std::optional<Size>, SdfPath::Hash> known_;
    SdfPath top_;
    double total_ = 0;
};

}  // namespace rayloom::usd
