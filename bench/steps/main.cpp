// The half of interfaces.py that times the Hydra delegate and the C++ library.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "rayloom/usd.h"
#include "rayloom/usd/stage/stage.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom {
namespace {

/// Renders one sample or one preview, and brings its colour to the host.
using Frame = std::function<void()>;
/// Gives the `Frame` of a mode.
using Modes = std::function<Frame(const std::string&)>;

Modes openDelegate(const std::string& file, const std::string& device, usd::Size size) {
    auto stage = std::make_shared<usd::Stage>(file);
    stage->options().device = device;
    stage->options().samples = 1;
    stage->update();
    stage->setView({.size = size});
    return [stage](const std::string& mode) {
        stage->options().mode = mode;
        return [stage] {
            ++stage->options().seed;
            stage->render(std::array{Aov::Color});
        };
    };
}

Modes openLibrary(const std::string& file, const std::string& device, usd::Size size) {
    UsdScene scene(file, {.device = device});
    const Camera camera = scene.camera("", size.width, size.height);
    return [=](const std::string& mode) {
        auto renderer = std::make_shared<Renderer>(scene, RenderOptions{.width = size.width,
                                                                        .height = size.height,
                                                                        .mode = modeNamed(mode),
                                                                        .samples = 1,
                                                                        .outputs = {Aov::Color}});
        return [renderer, moving = camera]() mutable {
            moving.exposure += 1;
            renderer->render(moving);
        };
    };
}

void run(const std::vector<std::string>& words) {
    if (words.size() != 5) throw Error("usage: rayloom-steps hydra|c++ SCENE DEVICE WIDTH HEIGHT");
    const usd::Size size{static_cast<uint32_t>(std::stoul(words[3])), static_cast<uint32_t>(std::stoul(words[4]))};
    Stopwatch watch;
    const Modes modes = (words[0] == "hydra" ? openDelegate : openLibrary)(words[1], words[2], size);
    nlohmann::json times{{"open", watch.lap()}};
    for (const std::string mode : {"path", "restir", "preview"}) {
        const Frame frame = modes(mode);
        for (int repeat = 0; repeat < 6; ++repeat) {
            frame();
            times[mode].push_back(watch.lap());
        }
    }
    fmt::print("{}\n", times.dump());
}

}  // namespace
}  // namespace rayloom

int main(int argc, char** argv) {
    try {
        rayloom::run({argv + 1, argv + argc});
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "rayloom-steps: error: %s\n", error.what());
        return 1;
    }
}
