#include "rayloom/job/output_plan.h"

#include <fmt/format.h>

#include "rayloom/job/request.h"
#include "rayloom/util/printable.h"

namespace rayloom::job {

namespace fs = std::filesystem;

void OutputPlan::add(const fs::path& file, const std::string& purpose) {
    std::error_code missing;
    // Such as /dev/null or a terminal, where nothing is lost.
    if (fs::is_character_file(file, missing)) return;
    // Names are compared, not ids: writing one of two hard links leaves the other as it was.
    const auto [earlier, isNew] = purposes_.try_emplace(destinationOf(file), purpose);
    if (!isNew) {
        throw UsageError(
            fmt::format("{} and {} would both go to '{}': give each a name of its own (#### takes the frame number)",
                        earlier->second, purpose, file.string()));
    }
    if (fs::is_regular_file(file, missing)) existing_.emplace(*idOf(file), file);
}

void OutputPlan::checkSpares(const std::set<fs::path>& inputs) const {
    for (const fs::path& input : inputs) {
        const std::optional<FileId> id = idOf(input);
        if (!id || !existing_.contains(*id)) continue;
        throw UsageError(fmt::format("the output '{}' would replace '{}', which the scene uses: give it another name",
                                     existing_.at(*id).string(), input.string()));
    }
}

void checkNameFromScene(const fs::path& name, const fs::path& scene) {
    const auto refuse = [&](const char* cause) {
        return Error("the stage names its output '{}', which {}: choose the file with -o", name.string(), cause);
    };
    if (printable(name.string()) != name.string()) throw refuse("has control characters");
    const fs::path destination = destinationOf(name);
    const auto holdsIt = [&](const fs::path& folder) {
        const fs::path real = fs::canonical(folder);
        return std::ranges::mismatch(real, destination).in1 == real.end();
    };
    if (!holdsIt(fs::current_path()) && !holdsIt(fs::absolute(scene).parent_path()))
        throw refuse("leads outside the working folder and the scene's own");
}

}  // namespace rayloom::job
