#pragma once

#include <map>

#include "rayloom/util/error.h"

namespace rayloom {

/// The value of the `given` word, or an error that lists the choices for `name`.
template <class Value>
Value choose(const char* name, const std::string& given, const std::map<std::string, Value>& choices) {
    if (const auto found = choices.find(given); found != choices.end()) return found->second;
    std::string names;
    for (const auto& [known, value] : choices) names += (names.empty() ? "" : ", ") + known;
    throw BadArgument("{} is '{}', not one of {}", name, given, names);
}

}  // namespace rayloom
