#include "rayloom/python/bindings.h"
#include "rayloom/python/options.h"

namespace rayloom::python {
namespace {

struct PythonFrame {
    std::map<Aov, Result> pictures;
};

class PythonRenderer {
public:
    PythonRenderer(PythonScene& scene, Call& call, RenderOptions options, nb::object library)
        : owner_(nb::find(scene)), scene_(&scene), library_(std::move(library)) {
        options.poll = checkSignals;
        options.staysOnDevice = !library_.is_none();
        call.run([&](Scene& target) { renderer_ = std::make_unique<Renderer>(target, std::move(options)); });
    }

    PythonRenderer(const PythonRenderer&) = delete;
    PythonRenderer& operator=(const PythonRenderer&) = delete;

    ~PythonRenderer() {
        if (scene_->isHalfCopied()) {
            std::ignore = renderer_.release();
            return;
        }
        const WithoutGil released;
        const std::scoped_lock lock(scene_->mutex);
        renderer_.reset();
    }

    PythonFrame render(nb::handle cameras, nb::handle world) {
        Call call(*scene_);
        const bool named = cameras.is_none() || nb::isinstance<nb::str>(cameras);
        const std::string name = named && !cameras.is_none() ? nb::cast<std::string>(cameras) : "";
        const Array poses = named ? Array() : call.take("cameras", cameras);
        const std::optional<Array> worlds = call.takeIfGiven("world", world);
        if (!library_.is_none()) call.answerIn(library_);
        PythonFrame frame;
        for (auto& [aov, picture] : call.run([&](Scene& scene) {
                 scene.commit();
                 const RenderOptions& options = renderer_->options();
                 return named ? renderer_->render(scene_->camera(name, options.width, options.height), worlds)
                              : renderer_->render(poses, worlds);
             })) {
            frame.pictures[holdsColor(aov) ? Aov::Color : aov] = call.result(std::move(picture));
        }
        return frame;
    }

private:
    nb::object owner_;
    PythonScene* scene_;
    nb::object library_;
    std::unique_ptr<Renderer> renderer_;
};

std::vector<Aov> outputsNamed(const std::vector<std::string>& names, const std::string& colorType) {
    const auto passes = passNames(&Pass::libraryName);
    std::map<std::string, Aov> choices(passes.begin(), passes.end());
    choices["color"] = choose<Aov>("color_type", colorType, {{"float32", Aov::Color}, {"uint8", Aov::ColorBytes}});
    std::vector<Aov> outputs;
    outputs.reserve(names.size());
    for (const std::string& name : names) outputs.push_back(choose("one of outputs", name, choices));
    return outputs;
}

/// The sampling options come by keyword, and so do not need listing here.
void applyKeywords(const nb::dict& keywords, RenderOptions& options) {
    OptionValues given = optionValuesOf(keywords);
    nb::set unknown(keywords);
    forEachSamplingOption(options, [&](const Option& option, auto& member) {
        const std::string keyword = snakeCase(option.name);
        if (given.contains(keyword)) option.assign(member, given[keyword], keyword);
        unknown.discard(keyword.c_str());
    });
    if (!unknown.empty())
        throw nb::type_error(format("Renderer has no option {}", nb::repr(*unknown.begin()).c_str()).c_str());
}

/// What nanobind would write, but with the sampling options in place of `**options`.
std::string rendererSignature() {
    const RenderOptions defaults;
    std::string sampling;
    forEachSamplingOption(defaults, [&](const Option& option, const auto&) {
        if (&option != &option::kMode) sampling += parameterOf(option) + ", ";
    });
    return format(
        "def __init__(self, scene: Scene, size: tuple[int, int] = ({}, {}), {}, *, "
        "outputs: collections.abc.Sequence[str] = ('color', 'depth', 'normal', 'object'), color_type: str = 'float32', "
        "library: str | None = None, fov: float = {}, intrinsics: object | None = None, "
        "distortion: object | None = None, fisheye: bool = False, near: float = 0.0, far: float | None = None, "
        "{}first_hit: str = 'auto') -> None",
        defaults.width, defaults.height, parameterOf(option::kMode), defaults.lens.fieldOfView, sampling);
}

}  // namespace

void bindRenderer(nb::module_& module) {
    nb::class_<PythonFrame> frame(module, "Frame",
                                  R"(What `Renderer.render` gives: (..., H, W, C) arrays, with the top row first.

All but colour come from the centre of each pixel, and are never averaged.)");
    for (const auto& [name, aov] : passNames(&Pass::libraryName)) {
        frame.def_prop_ro(
            name,
            [&pass = passOf(aov)](PythonFrame& self) {
                if (self.pictures.contains(pass.aov)) return self.pictures[pass.aov].get();
                throw nb::attribute_error(format("'{}' is not among the renderer's outputs", pass.libraryName).c_str());
            },
            passOf(aov).help);
    }

    const RenderOptions defaults;
    nb::class_<PythonRenderer>(module, "Renderer", "Makes pictures of a scene.")
        .def(
            "__init__",
            [](PythonRenderer* self, PythonScene& scene, std::pair<int64_t, int64_t> size, const std::string& mode,
               const std::vector<std::string>& outputs, const std::string& colorType,
               const std::optional<std::string>& library, float fov, nb::handle intrinsics, nb::handle distortion,
               bool fisheye, float nearClip, std::optional<float> farClip, const std::string& firstHit,
               const nb::kwargs& sampling) {
                Call call(scene);
                RenderOptions options{
                    .width = narrow("size", size.first),
                    .height = narrow("size", size.second),
                    .firstHit = choose<FirstHit>(
                        "first_hit", firstHit,
                        {{"auto", FirstHit::Fastest}, {"raster", FirstHit::Raster}, {"rays", FirstHit::Rays}}),
                    .lens = {fov, nearClip, farClip.value_or(kInfinity), call.takeIfGiven("intrinsics", intrinsics),
                             call.takeIfGiven("distortion", distortion), fisheye},
                    .outputs = outputsNamed(outputs, colorType)};
                option::kMode.assign(options.mode, mode, "mode");
                applyKeywords(sampling, options);
                new (self) PythonRenderer(
                    scene, call, options,
                    library ? nb::module_::import_("rayloom._arrays").attr("on_device")(*library) : nb::none());
            },
            "scene"_a, "size"_a = std::pair(defaults.width, defaults.height),
            "mode"_a = option::kMode.initialAs<std::string>(), nb::kw_only(),
            "outputs"_a = nb::make_tuple("color", "depth", "normal", "object"), "color_type"_a = "float32",
            "library"_a = nb::none(), "fov"_a = defaults.lens.fieldOfView, "intrinsics"_a = nb::none(),
            "distortion"_a = nb::none(), "fisheye"_a = false, "near"_a = 0.0, "far"_a = nb::none(),
            "first_hit"_a = "auto", "options"_a, nb::sig(rendererSignature().c_str()),
            R"(`size` is (width, height), and `mode` 'path', 'restir' or 'preview'.

`outputs` names the arrays of `Frame` that are wanted, and `color_type` is 'float32' or 'uint8'. They are in the library
and on the device of the poses, unless `library` is 'torch', 'cupy' or 'jax': then they stay on the scene's device.

The lens is for poses. It has a vertical `fov` in degrees, or OpenCV's 3x3 `intrinsics`. `distortion` takes OpenCV's 4, 5
or 8 coefficients or, with `fisheye`, its 4.

`samples`, `bounces` (1 is direct light only) and `seed` are for path tracing. A preview takes `supersample` squared
points in each pixel, and finds what they see by 'raster', by 'rays' or, with 'auto', by the faster.)")
        .def("render", &PythonRenderer::render, "cameras"_a = nb::none(), nb::kw_only(), "world"_a = nb::none(),
             R"(Renders the scene as it is now.

`cameras` are (..., 4, 4) poses, each of which takes a camera's space to the world's; a camera looks down its -Z axis,
with +Y up. For a scene from USD it may be a camera's path or name, or None for that of the command line.

For a scene with worlds, the poses broadcast against `world`, which by default counts along the first axis.)");
}

}  // namespace rayloom::python
