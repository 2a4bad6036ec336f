#include "rayloom/util/process.h"

#include <pthread.h>

namespace rayloom {
namespace {

// Counted, since `getpid` would be a system call for each launch. Only a child that has one thread writes it.
uint32_t generation = 0;
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, [] { ++generation; });

}  // namespace

uint32_t ProcessMark::currentGeneration() { return generation; }

}  // namespace rayloom
