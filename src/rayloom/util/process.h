#pragma once

#include <cstdint>

namespace rayloom {

/// Remembers the process that made it. After `fork`, a child has its parent's objects, but neither the threads nor the
/// CUDA context that they rely on.
class ProcessMark {
public:
    bool isInherited() const { return generation_ != currentGeneration(); }

private:
    /// How many forks lie between this process and the one that loaded the library.
    static uint32_t currentGeneration();

    uint32_t generation_ = currentGeneration();
};

}  // namespace rayloom
