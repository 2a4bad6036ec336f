#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rayloom/util/error.h"

namespace rayloom::usd {

/// What is wrong with one prim, as clauses of its one warning.
using Problems = std::vector<std::string>;

inline constexpr const char* kOnlySlashes = "USD takes only '/' between folders";

/// What `work` throws, if it is the fault of a prim or a file, so that the rest can still be drawn. A want of memory is
/// not: going on would give a wrong picture of a good scene.
template <class Work> std::optional<std::string> faultIn(const Work& work) {
    try {
        work();
        return {};
    } catch (const OutOfMemory&) {
        throw;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        return error.what();
    }
}

}  // namespace rayloom::usd
