#pragma once

#include <set>

#include "rayloom/usd/folding.h"
#include "rayloom/usd/problems.h"
#include "rayloom/usd/session/stage_paths.h"
#include "rayloom/util/printable.h"

namespace rayloom::usd {

/// Gives the host one warning for each cause, and does not repeat it for a prim on later frames.
class Warnings {
public:
    explicit Warnings(const StagePaths& paths) : paths_(&paths) {}

    void report(const SdfPath& prim, const Problems& problems) {
        for (const std::string& problem : problems) {
            const std::string message = format("{}: {}", paths_->of(prim).GetString(), problem);
            if (given_.insert(message).second) waiting_.push_back(message);
        }
    }

    void flush() {
        for (const std::string& line : folded(std::exchange(waiting_, {}))) TF_WARN("%s", printable(line).c_str());
    }

private:
    const StagePaths* paths_;
    std::set<std::string> given_;
    std::vector<std::string> waiting_;
};

}  // namespace rayloom::usd
