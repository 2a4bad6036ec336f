#pragma once

#include <pxr/imaging/hd/rprim.h>

#include <span>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// What the object ids of pictures stand for. They are given out in an order that repeats, unlike Hydra's.
class PrimTable {
public:
    uint32_t add(const SdfPath& path, const HdRprim* prim) {
        paths_.push_back(path);
        prims_.push_back(prim);
        return static_cast<uint32_t>(paths_.size()) - 1;
    }

    void remove(uint32_t id) {
        paths_[id] = {};
        prims_[id] = nullptr;
    }

    /// These are empty and null for a prim that is gone.
    std::span<const SdfPath> paths() const { return paths_; }
    std::span<const HdRprim* const> prims() const { return prims_; }

private:
    SdfPathVector paths_;
    std::vector<const HdRprim*> prims_;
};

}  // namespace rayloom::usd
