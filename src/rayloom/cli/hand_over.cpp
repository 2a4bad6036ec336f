// The subcommands that another program carries out.
#include <unistd.h>

#include "rayloom/cli/commands.h"

namespace rayloom::cli {
namespace {

[[noreturn]] void become(std::vector<std::string> words, const std::vector<std::string>& more) {
    words.insert(words.end(), more.begin(), more.end());
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    execvp(arguments.front(), arguments.data());
    throw Error("cannot start {}: {}", words.front(), std::generic_category().message(errno));
}

}  // namespace

void view(const std::filesystem::path& file, const std::vector<std::string>& usdviewArguments) {
    constexpr const char* kPluginPath = "PXR_PLUGINPATH_NAME";
    const char* others = std::getenv(kPluginPath);
    setenv(kPluginPath, fmt::format("{}/:{}", usd::pluginFolder().string(), others != nullptr ? others : "").c_str(),
           1);
    become({"usdview", std::filesystem::absolute(file).string(), "--renderer", "Rayloom"}, usdviewArguments);
}

void renderOnCluster(const std::vector<std::string>& words) {
    // An environment's programs may be run without its being active.
    const std::filesystem::path beside = std::filesystem::canonical("/proc/self/exe").replace_filename("python3");
    // Or Python would import whatever lies in the current folder.
    setenv("PYTHONSAFEPATH", "1", 1);
    become({exists(beside) ? beside.string() : "python3", "-m", "rayloom._command"}, words);
}

}  // namespace rayloom::cli
