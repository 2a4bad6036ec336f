#pragma once

#include "rayloom/math/packed.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// How a point takes light. A path carries it along to the next hit, where lights are weighed as they were seen there.
struct Reception {
    /// Of the true surface, on the lit side.
    ByteDirection normal;
    bool fromBothSides : 1;
    /// Whether ReSTIR samples the lights for it.
    bool resampled : 1;
    Membership links;
};

struct Receiver {
    Vec3 position;
    Reception reception;

    /// As the light tree takes it.
    RAYLOOM_HD Vec3 normal() const { return reception.fromBothSides ? Vec3{} : reception.normal.get(); }
};

}  // namespace rayloom
