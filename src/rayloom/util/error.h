#pragma once

#include <sstream>
#include <stdexcept>
#include <string_view>

namespace rayloom {

/// Puts each value in place of the next "{}". With `std::format`, the compilers that `pip` finds on Debian 12 and
/// Ubuntu 22.04 could not build the library. It is an object, so that argument-dependent lookup never finds that one.
inline constexpr auto format = [](const char* pattern, const auto&... values) -> std::string {  // NOLINT(*-naming)
    std::ostringstream out;
    std::string_view rest = pattern;
    const auto put = [&](const auto& value) {
        const size_t gap = rest.find("{}");
        out << rest.substr(0, gap) << value;
        rest.remove_prefix(gap == std::string_view::npos ? rest.size() : gap + 2);
    };
    (put(values), ...);
    out << rest;
    return out.str();
};

/// What the library throws. The message names the input and the cause, and is fit to show to a user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    template <class First, class... Rest>
    Error(const char* pattern, const First& first, const Rest&... rest)
        : std::runtime_error(format(pattern, first, rest...)) {}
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
