#pragma once

#include <utility>

namespace rayloom {

/// Calls a function on leaving the scope, by whichever way.
template <class Function> class AtExit {
public:
    explicit AtExit(Function function) : function_(std::move(function)) {}
    AtExit(const AtExit&) = delete;
    AtExit& operator=(const AtExit&) = delete;
    ~AtExit() { function_(); }

private:
    Function function_;
};

}  // namespace rayloom
