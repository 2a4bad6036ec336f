// What each subcommand is asked, and does. They throw `Error`, or `UsageError` for flags that do not go together.
#pragma once

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "rayloom/job/request.h"

namespace rayloom::cli {

/// With no `statsFile`, none is written.
void render(const job::RenderRequest& request, const std::filesystem::path& statsFile);
/// Replaces this process with the Python one that spreads a render. `words` are those that follow `rayloom render`.
[[noreturn]] void renderOnCluster(const std::vector<std::string>& words);
void info(const job::SceneRequest& request, bool asJson);
void devices();
/// Replaces this process with usdview.
[[noreturn]] void view(const std::filesystem::path& file, const std::vector<std::string>& usdviewArguments);

/// Ends the program well, without taking its scene apart: for a large stage, that is a third of the time.
[[noreturn]] inline void leave() {
    if (std::fflush(nullptr) != 0) throw Error("cannot write to standard output");
    std::_Exit(0);
}

/// The device, and the scene's counts and memory.
nlohmann::ordered_json describe(const SceneStore& scene);

/// Text that is not UTF-8, as a file's name may be, is marked and not refused. All but ASCII is escaped, and so no
/// control character is left.
inline std::string toText(const nlohmann::ordered_json& json, int indent = -1) {
    return json.dump(indent, ' ', true, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace rayloom::cli
