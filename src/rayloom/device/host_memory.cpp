#include "rayloom/device/host_memory.h"

#include <sys/mman.h>

#include "rayloom/math/scalar.h"
#include "rayloom/util/error.h"

namespace rayloom {

void* allocateOnHost(size_t bytes) {
    const size_t alignment = bytes >= kHugePage ? kHugePage : 256;
    void* memory = std::aligned_alloc(alignment, divideUp(bytes, alignment) * alignment);
    if (memory == nullptr) throw OutOfMemory("out of memory on the CPU, asking for {} MiB", bytes >> 20);
    if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

}  // namespace rayloom
