// Lets the caller of long work end it, as Python does on Ctrl-C.
#pragma once

#include <chrono>
#include <functional>

namespace rayloom {

/// While it lives, long launches of this thread call `poll` now and then, which ends them by throwing. So it belongs
/// only around work that can be dropped half done.
class InterruptionScope {
public:
    /// `poll` may be empty.
    explicit InterruptionScope(std::function<void()> poll);
    InterruptionScope(const InterruptionScope&) = delete;
    InterruptionScope& operator=(const InterruptionScope&) = delete;
    ~InterruptionScope();

    /// Whether this thread is in a scope that has a `poll`.
    static bool isActive();
    /// Calls that, unless it has just done so.
    static void check();

private:
    std::function<void()> poll_;
    InterruptionScope* outer_;
    std::chrono::steady_clock::time_point lastPoll_ = std::chrono::steady_clock::now();
};

}  // namespace rayloom
