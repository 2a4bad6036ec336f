#include "rayloom/python/bindings.h"

namespace rayloom::python {
namespace {

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    const NativeFrame frame;
    const auto raise = [](const char* type, const Error& error) {
        PyErr_SetObject(nb::module_::import_("rayloom._errors").attr(type).ptr(), decode(error.what()).ptr());
    };
    try {
        std::rethrow_exception(thrown);
    } catch (const BadArgument& error) {
        raise("ArgumentError", error);
    } catch (const OutOfMemory& error) {
        raise("OutOfMemoryError", error);
    } catch (const Error& error) {
        raise("Error", error);
    } catch (const std::bad_alloc&) {
        raise("OutOfMemoryError", Error("out of memory on the CPU"));
    }
}

void bindCore(nb::module_& module) {
    // Whatever a program still holds when it ends is no leak.
    nb::set_leak_warnings(false);
    watchForForkAndExit();
    nb::register_exception_translator(translate);
    module.attr("version") = RAYLOOM_VERSION;
    module.def(
        "devices",
        [] {
            std::vector<std::string> ids;
            for (const DeviceInfo& device : listDevices()) ids.push_back(device.id);
            return ids;
        },
        nb::call_guard<WithoutGil>(), "The usable devices: 'cuda:N' for each GPU, then 'cpu'.");

    SceneClass scene(module, "Scene", R"(Meshes, objects, materials and lights on one device.

Arrays may be NumPy's, PyTorch's, CuPy's or JAX's, or lists, of any number type and layout, on the host or on the
scene's GPU. Transforms are 4x4 or 3x4, for column vectors. An edit that raises changes nothing.)");
    scene.def(
        "__init__",
        [](PythonScene* self, const std::string& device) {
            const NativeFrame frame;
            Scene opened = withoutGil([&] { return Scene(device); });
            // It throws if warnings are errors.
            nb::module_::import_("rayloom._errors")
                .attr("warn_of_fallback")(fallbackWarningOf(device, opened.device()));
            new (self) PythonScene(std::move(opened));
        },
        "device"_a = "auto", "`device` is 'auto' (a GPU if there is one), 'cpu', 'cuda' or 'cuda:N'.");
    scene.def_prop_ro("device", [](const PythonScene& self) { return self.scene.device().id; }, "'cpu' or 'cuda:N'.");
    bindEdits(scene);
    bindShading(scene);
    bindWorlds(scene);
    bindQueries(module, scene);
    bindRenderer(module);
}

}  // namespace
}  // namespace rayloom::python

NB_MODULE(_core, module) { rayloom::python::bindCore(module); }  // NOLINT
