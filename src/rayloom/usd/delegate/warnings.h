#pragma once

#include <pxr/base/tf/stringUtils.h>

#include <set>

#include "rayloom/usd/delegate/stage_paths.h"
#include "rayloom/usd/problems.h"
#include "rayloom/util/printable.h"

namespace rayloom::usd {

/// Gives the host one warning for each prim with problems, and does not repeat it on later frames.
class Warnings {
public:
    explicit Warnings(const StagePaths& paths) : paths_(&paths) {}

    void report(const SdfPath& prim, const Problems& problems) {
        if (problems.empty()) return;
        const std::set<std::string> distinct(problems.begin(), problems.end());
        const std::string message =
            format("{}: {}", paths_->of(prim).GetString(), TfStringJoin(distinct.begin(), distinct.end(), "; "));
        if (given_.insert(message).second) TF_WARN("%s", printable(message).c_str());
    }

private:
    const StagePaths* paths_;
    std::set<std::string> given_;
};

}  // namespace rayloom::usd
