#include <nanobind/stl/filesystem.h>

#include "rayloom/python/bindings.h"
#include "rayloom/python/options.h"
#include "rayloom/usd.h"
#include "rayloom/usd/session/options.h"

namespace rayloom::python {
namespace {

struct PythonUsdScene final : PythonScene {
    explicit PythonUsdScene(const UsdScene& opened) : PythonScene(opened), usd(opened) {}

    Camera camera(const std::string& name, uint32_t width, uint32_t height) override {
        return usd.camera(name, width, height);
    }
    std::vector<std::string> takeWarnings() override { return usd.takeWarnings(); }

    template <class Work> auto run(const Work& work) {
        return Call(*this).run([&](Scene&) { return work(usd); });
    }

    UsdScene usd;
};

template <class Source, class Given> void defineOpen(nb::module_& module, const char* name) {
    module.def(
        name,
        [](const Given& source, std::optional<double> time, const nb::dict& keywords) {
            const NativeFrame frame;
            OptionValues given = optionValuesOf(keywords);
            OpenOptions options{.time = time};
            usd::forEachSceneOption(options, [&](const Option& option, auto& member) {
                if (given.contains(option.keyword())) option.assign(member, given[option.keyword()], option.keyword());
            });
            const WithoutGil released;
            return std::make_unique<PythonUsdScene>(UsdScene(Source{source}, options)).release();
        },
        "source"_a, "time"_a.none(), "options"_a, nb::rv_policy::take_ownership);
}

void bindUsd(nb::module_& module) {
    nb::module_::import_("rayloom._core");
    watchForForkAndExit();
    nb::class_<PythonUsdScene, PythonScene>(module, "UsdScene", R"(What `open` gives: a scene that follows a USD stage.

You can add to it, and move or mask the stage's objects, but only the stage can remove them or change their materials.)")
        .def(
            "set_time", [](PythonUsdScene& self, double time) { self.run([&](UsdScene& usd) { usd.setTime(time); }); },
            "time"_a, "Goes to another time code.")
        .def_prop_ro(
            "frame_range",
            [](PythonUsdScene& self) { return self.run([](UsdScene& usd) { return usd.frameRange(); }); },
            "The first and last time codes, if the stage gives them.")
        .def_prop_ro(
            "cameras", [](PythonUsdScene& self) { return self.run([](UsdScene& usd) { return usd.cameras(); }); },
            "The paths of the stage's cameras.")
        .def(
            "camera_pose",
            [](PythonUsdScene& self, const std::string& camera) {
                const AffineD pose = self.run([&](UsdScene& usd) { return usd.camera(camera, 1, 1).pose(); });
                Array matrix = pose;
                using Rows = std::pair<AffineD, AffineD::Row>;
                matrix.owner = std::make_shared<Rows>(pose, AffineD::Row{{}, 1});
                matrix.data = matrix.owner.get();
                matrix.shape = {4, 4};
                return Result(matrix, {}, {}).get();
            },
            "camera"_a = "", "The 4x4 pose of a camera, by path or name, or of that of the command line.")
        .def(
            "path_of",
            [](PythonUsdScene& self, int64_t object) {
                return self.run([&](UsdScene& usd) { return usd.pathOf(narrow<ObjectId>("object", object)); });
            },
            "object"_a,
            "The path of an object's prim, through native instances. Empty for an object that you have added.")
        .def(
            "objects_under",
            [](PythonUsdScene& self, const std::string& path) {
                std::vector<uint32_t> ids;
                for (const ObjectId id : self.run([&](UsdScene& usd) { return usd.commit(), usd.objectsUnder(path); }))
                    ids.push_back(indexOf(id));
                return ids;
            },
            "path"_a, "The ids of the objects of a prim and of all below it.");
    module.def(
        "fallback_warning",
        [](const PythonScene& scene, const std::string& device) {
            return fallbackWarningOf(device, scene.scene.device());
        },
        "scene"_a, "device"_a);
    defineOpen<std::filesystem::path, std::filesystem::path>(module, "open_file");
    defineOpen<StageCacheId, int64_t>(module, "open_cached");
}

}  // namespace
}  // namespace rayloom::python

NB_MODULE(_usd, module) { rayloom::python::bindUsd(module); }  // NOLINT
