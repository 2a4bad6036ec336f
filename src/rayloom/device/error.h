#pragma once

#include <sstream>
#include <stdexcept>
#include <string_view>

namespace rayloom {

/// Puts each value in place of the next "{}". With `std::format`, the compilers that `pip` finds on Debian 12 and
/// Ubuntu 22.04 could not build the library.
template <class... Values> std::string text(const char* pattern, const Values&... values) {
    std::ostringstream out;
    std::string_view rest = pattern;
    const auto put = [&](const auto& value) {
        const size_t gap = rest.find("{}");
        out << rest.substr(0, gap) << value;
        rest.remove_prefix(gap == std::string_view::npos ? rest.size() : gap + 2);
    };
    (put(values), ...);
    return (out << rest, out.str());
}

/// What the library throws. The message names the input and the cause, and is fit to show to a user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    template <class First, class... Rest>
    Error(const char* pattern, const First& first, const Rest&... rest)
        : std::runtime_error(text(pattern, first, rest...)) {}
};

/// An argument has the wrong shape, type, place or value.
class BadArgument : public Error {
public:
    using Error::Error;
};

/// The device, or the host, has too little memory. What was there before is still whole.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

}  // namespace rayloom
