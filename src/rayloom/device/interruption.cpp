#include "rayloom/device/interruption.h"

#include <utility>

namespace rayloom {
namespace {

thread_local InterruptionScope* innermost = nullptr;

}  // namespace

InterruptionScope::InterruptionScope(std::function<void()> poll)
    : poll_(std::move(poll)), outer_(std::exchange(innermost, this)) {}

InterruptionScope::~InterruptionScope() { innermost = outer_; }

bool InterruptionScope::isActive() { return innermost != nullptr && innermost->poll_; }

void InterruptionScope::check() {
    // A poll may have to wait for Python's lock.
    constexpr std::chrono::milliseconds kInterval(100);
    if (!isActive() || std::chrono::steady_clock::now() - innermost->lastPoll_ < kInterval) return;
    InterruptionScope& scope = *innermost;
    // A signal's handler may itself launch work, of any kind.
    const InterruptionScope inHandler({});
    scope.poll_();
    scope.lastPoll_ = std::chrono::steady_clock::now();
}

}  // namespace rayloom
