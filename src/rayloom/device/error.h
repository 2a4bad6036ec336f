#pragma once

#include <stdexcept>

namespace rayloom {

/// What the library throws. The message names the input and the cause, and is fit to show to a user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace rayloom
