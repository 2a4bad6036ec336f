#pragma once

#include "rayloom/math/range.h"

namespace rayloom {

/// A `MaterialBinding` as kernels read it.
struct alignas(16) BindingRecord {
    /// In the buffer of material ids.
    Range materials;
    Range attributes;
    uint32_t prim, firstInstance;
    // Whether any of its materials does so, by `Material::transparency`. They spare most rays a look at the material.
    bool cutsOut, emits, transmits;
    /// It may be thin-walled even on a closed mesh.
    bool mayBeThinWalled;
    /// It transmits, by an opacity that is not constant.
    bool variesOpacity;
};
static_assert(sizeof(BindingRecord) == 32);

}  // namespace rayloom
