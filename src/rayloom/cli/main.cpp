#include <CLI/CLI.hpp>

#include "rayloom/cli/commands.h"
#include "rayloom/util/printable.h"

namespace rayloom::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongUsage = 2;

int run(int argc, char** argv) {
    CLI::App app("Rayloom, a ray tracer for OpenUSD.", "rayloom");
    app.set_version_flag("--version", RAYLOOM_VERSION);
    app.require_subcommand(1);

    OptionValues arguments;
    std::filesystem::path statsFile;
    CLI::App& renderCommand = *app.add_subcommand("render", "Render a scene to a picture");
    job::addRenderOptions(renderCommand, arguments);
    CLI::Option* stats =
        renderCommand.add_option("--stats", statsFile, "A JSON file for the time by stage, the counts and the memory");
    CLI::Option* scheduler =
        renderCommand.add_option("--scheduler", "Spread the work over the Dask cluster at this address")
            ->type_name("ADDRESS")
            ->excludes(stats);
    const CLI::Option* workers =
        renderCommand.add_option("--workers", "Spread it over this many processes here, which take the GPUs in turn")
            ->check(CLI::Range(1, 1024))
            ->excludes(stats, scheduler);
    renderCommand.callback([&] {
        const job::RenderRequest request = job::makeRequest(arguments);
        if (scheduler->count() + workers->count() > 0) renderOnCluster({argv + 2, argv + argc});
        render(request, statsFile);
    });

    bool asJson = false;
    CLI::App& infoCommand =
        *app.add_subcommand("info", "List a scene's cameras, counts and memory, and what is unsupported");
    job::addSceneOptions(infoCommand, arguments);
    infoCommand.add_flag("--json", asJson, "Print JSON");
    infoCommand.callback([&] { info(job::makeRequest(arguments).scene, asJson); });

    std::filesystem::path viewed;
    CLI::App& viewCommand =
        *app.add_subcommand("view", "Open a scene in usdview with this renderer; other arguments go to usdview")
             ->allow_extras();
    viewCommand.add_option("scene", viewed, "A USD file")->required();
    viewCommand.callback([&] { view(viewed, viewCommand.remaining()); });

    app.add_subcommand("devices", "List the devices; 'auto' takes the first")->callback(devices);

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& helpShown) {
        return app.exit(helpShown);
    } catch (const CLI::ParseError& error) {
        throw job::UsageError(fmt::format("{} (see --help)", error.what()));
    }
    return 0;
}

int fail(const char* message, int status) {
    std::fprintf(stderr, "rayloom: error: %s\n", printable(message).c_str());
    return status;
}

}  // namespace
}  // namespace rayloom::cli

int main(int argc, char** argv) {
    namespace cli = rayloom::cli;
    try {
        return cli::run(argc, argv);
    } catch (const rayloom::job::UsageError& error) {
        return cli::fail(error.what(), cli::kWrongUsage);
    } catch (const std::bad_alloc&) {
        return cli::fail("out of memory", cli::kFailed);
    } catch (const std::exception& error) {
        return cli::fail(error.what(), cli::kFailed);
    }
}
