// Where a prim is drawn. Instancing gives one prim of the stage any number of placements.
#pragma once

#include "rayloom/device/host_memory.h"
#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// What one point instancer does with one of its prototypes.
struct InstanceLevel {
    /// The instances' transforms are among them, under Hydra's names.
    std::shared_ptr<const RawPrimvars> primvars;
    /// Into the primvars, for each visible instance.
    VtIntArray indices;
    /// Applies after an instance's own.
    AffineD transform;
    SdfPath path;
    /// Set if the instancer is itself in a prototype.
    std::shared_ptr<const InstanceLevel> outer;
};

/// A prim at one path of the stage. It is one object, or one for each instance of the point instancers around it.
struct Placement {
    /// To the world or, under an instancer, to the space of an instance.
    AffineD transform = AffineD::identity();
    /// Through native instances, never into their prototypes.
    SdfPath path;
    std::shared_ptr<const InstanceLevel> instancer;
    /// The constant primvars of its ancestors.
    std::shared_ptr<const RawPrimvars> inherited;
    TfToken renderTag;
    bool visible = true;
    /// Whether its transform may differ at another time.
    bool moves = false;

    /// What light links go by: a prototype that lies elsewhere is lit as its instancer is.
    SdfPath linkPath() const;
    bool operator==(const Placement&) const = default;
};

/// The instances of a placement. Outer ones count slowest.
class Instances {
public:
    static constexpr size_t kMostInstances = 200'000'000;

    explicit Instances(const Placement& placement) : placement_(&placement) {}

    /// To the world, for each instance.
    class Transforms {
    public:
        size_t size() const { return size_; }
        AffineD operator[](size_t instance) const;

    private:
        friend Instances;
        size_t size_ = 0;
        AffineD own_{};
        std::vector<HostVector<AffineD>> levels_;
    };

    /// However many there are.
    double total() const;
    /// Throws past `kMostInstances`, counting each instance `copies` times.
    size_t count(size_t copies = 1) const;
    Transforms transforms(Problems& problems) const;

    /// The nearest that the prim inherits, or that an instancer has. Null if there is none.
    const RawPrimvar* rawPrimvar(const TfToken& name) const;
    /// `raw` is that one, or a conversion of it. The result is constant, or has a value for each instance.
    std::optional<Primvar> primvar(const TfToken& name, const RawPrimvar& raw, Problems& problems) const;

private:
    const Placement* placement_;
};

}  // namespace rayloom::usd
