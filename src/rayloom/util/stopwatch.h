#pragma once

#include <chrono>

namespace rayloom {

/// Time on the host's clock.
class Stopwatch {
public:
    /// Milliseconds since it was made, or since the last call.
    double lap() {
        const auto start = start_;
        start_ = std::chrono::steady_clock::now();
        return std::chrono::duration<double, std::milli>(start_ - start).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace rayloom
