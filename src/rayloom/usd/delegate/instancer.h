#pragma once

#include <pxr/imaging/hd/instancer.h>

#include "rayloom/device/host_memory.h"
#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// All the places at which nested instancers put one prototype. Outer instances count slowest.
class Instances {
public:
    static constexpr size_t kMostInstances = 200'000'000;

    /// Reads the chain of instancers that starts at `instancer`. With none, there is one instance.
    static Instances read(HdSceneDelegate& delegate, const SdfPath& instancer, const SdfPath& prototype);

    /// What comes after the prototype's own transform, for each instance.
    class Transforms {
    public:
        size_t size() const { return size_; }
        AffineD operator[](size_t instance) const;

    private:
        friend Instances;
        size_t size_ = 0;
        std::vector<HostVector<AffineD>> levels_;
    };

    /// However many there are.
    double total() const;
    /// Throws past `kMostInstances`, counting each instance `copies` times.
    size_t count(size_t copies = 1) const;
    Transforms transforms(Problems& problems) const;
    /// With a value for each instance, from the innermost instancer that has it.
    std::optional<Primvar> primvar(const TfToken& name, Problems& problems) const;
    bool hasPrimvar(const TfToken& name) const;
    /// Adds the light-linking categories that the instancers give to one instance.
    void addCategories(size_t instance, TfTokenVector& categories) const;
    bool hasCategories() const;

private:
    struct Level {
        RawPrimvars primvars;
        VtIntArray indices;
        AffineD transform;
        VtArray<TfToken> categories;
        std::vector<VtArray<TfToken>> instanceCategories;

        ElementCounts counts() const;
        HostVector<AffineD> transforms(Problems& problems) const;
    };

    /// The innermost first.
    std::vector<Level> levels_;
};

class InstancerPrim final : public HdInstancer {
public:
    using HdInstancer::HdInstancer;

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* dirtyBits) override;
    const RawPrimvars& primvars() const { return primvars_; }

private:
    RawPrimvars primvars_;
};

}  // namespace rayloom::usd
