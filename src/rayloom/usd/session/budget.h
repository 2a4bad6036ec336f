#pragma once

#include <unordered_map>
#include <utility>

#include "rayloom/util/error.h"

namespace rayloom::usd {

class Shape;

/// What a prim expands to. A small file can ask for any amount of either.
struct Demand {
    int64_t instances = 0;
    int64_t refinedFaces = 0;
};

/// Adds up the demands of a stage, so that too much is refused before any of it is made.
class Budget {
public:
    void set(const Shape* shape, Demand demand) {
        const Demand before = std::exchange(demands_[shape], demand);
        total_.instances += demand.instances - before.instances;
        total_.refinedFaces += demand.refinedFaces - before.refinedFaces;
    }

    void remove(const Shape* shape) {
        set(shape, {});
        demands_.erase(shape);
    }

    void check() const {
        constexpr int64_t kMostInstances = 200'000'000;
        constexpr int64_t kMostFaces = 200'000'000;
        if (total_.instances > kMostInstances)
            throw Error("the stage has {} instances in all, and the limit is {}", total_.instances, kMostInstances);
        if (total_.refinedFaces > kMostFaces)
            throw Error("subdivision would give the stage {} faces, and the limit is {}: refine less",
                        total_.refinedFaces, kMostFaces);
    }

private:
    std::unordered_map<const Shape*, Demand> demands_;
    Demand total_;
};

}  // namespace rayloom::usd
