#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "rayloom/job/output_file.h"

namespace rayloom::job {

/// The files that a job is to write, checked against each other and against its inputs before any is written.
class OutputPlan {
public:
    /// Throws if an earlier one is the same file, by whatever name. `purpose` is as in "frame 3".
    void add(const std::filesystem::path& file, const std::string& purpose);

    /// Only then can it matter what the inputs are.
    bool replacesFiles() const { return !existing_.empty(); }
    /// Throws if one of these would be replaced.
    void checkSpares(const std::set<std::filesystem::path>& inputs) const;

private:
    std::map<std::filesystem::path, std::string> purposes_;
    std::map<FileId, std::filesystem::path> existing_;
};

/// Throws unless a name that comes from a scene leads below the working folder or the scene's own.
void checkNameFromScene(const std::filesystem::path& name, const std::filesystem::path& scene);

}  // namespace rayloom::job
