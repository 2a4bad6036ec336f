#include "rayloom/api/scene_parts.h"
#include "rayloom/usd.h"
#include "rayloom/usd/stage/stage.h"

namespace rayloom {
namespace {

void moveTo(usd::Stage& stage, double time) {
    if (!std::isfinite(time)) throw BadArgument("time is not finite");
    stage.setFrame(time);
}

static_assert(OpenOptions::kAutoRefine == usd::Options::kAutoRefine);

template <class Source> std::shared_ptr<usd::Stage> load(const Source& source, const OpenOptions& options) {
    OptionValues given;
    usd::forEachSceneOption(options, [&](const Option& option, const auto& member) {
        if (const std::optional value = member) given[option.keyword()] = option.valueOf(*value);
    });
    auto stage = std::make_shared<usd::Stage>(source);
    usd::applyOptions(given, stage->options());
    if (options.time) moveTo(*stage, *options.time);
    stage->update();
    return stage;
}

}  // namespace

UsdScene::UsdScene(const std::filesystem::path& file, const OpenOptions& options) : UsdScene(load(file, options)) {}

UsdScene::UsdScene(StageCacheId stage, const OpenOptions& options)
    : UsdScene(load(usd::Stage::Cached{static_cast<int64_t>(stage)}, options)) {}

UsdScene::UsdScene(std::shared_ptr<usd::Stage> stage)
    : Scene(std::make_shared<Parts>(stage->sharedScene())), stage_(std::move(stage)) {
    parts().edited = false;
    parts().update = [stage = stage_] { return stage->updateIfStale(); };
}

void UsdScene::setTime(double time) {
    moveTo(*stage_, time);
    parts().edited = true;
}

std::optional<std::pair<double, double>> UsdScene::frameRange() const { return stage_->frameRange(); }
std::vector<std::string> UsdScene::cameras() const { return stage_->cameras(); }

Camera UsdScene::camera(const std::string& name, uint32_t width, uint32_t height) {
    commit();
    stage_->setView({name, usd::Size{width, height}, true});
    return stage_->aim();
}

std::string UsdScene::pathOf(ObjectId object) const {
    const SceneStore& store = *parts().store;
    const uint32_t prim = store.geometry().bindingOf(object).prim;
    return prim == kNone ? "" : stage_->pathOf(prim);
}

std::vector<ObjectId> UsdScene::objectsUnder(const std::string& path) const {
    const std::string folder = path.ends_with('/') ? path : path + '/';
    std::set<uint32_t> prims;
    for (const auto& [prim, own] : stage_->objectPaths()) {
        if ((own + '/').starts_with(folder)) prims.insert(prim);
    }
    const SceneStore& store = *parts().store;
    std::vector<ObjectId> objects;
    store.geometry().forEachObject([&](ObjectId id, const Object& object) {
        if (prims.contains(store.materials().binding(object.binding).prim)) objects.push_back(id);
    });
    return objects;
}

std::vector<std::string> UsdScene::takeWarnings() { return stage_->takeWarnings(); }

}  // namespace rayloom
