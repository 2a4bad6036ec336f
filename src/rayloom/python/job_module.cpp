// `job::RenderJob`, for `rayloom.render` and its workers. One thread at a time may use a job.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/variant.h>

#include "rayloom/job/output_file.h"
#include "rayloom/job/render_job.h"
#include "rayloom/python/bindings.h"
#include "rayloom/python/options.h"

namespace rayloom::python {
namespace {

using job::RenderJob;

class PythonJob {
public:
    explicit PythonJob(job::RenderRequest request) : job_(std::make_unique<RenderJob>(std::move(request))) {}
    PythonJob(const PythonJob&) = delete;
    PythonJob& operator=(const PythonJob&) = delete;

    ~PythonJob() {
        const WithoutGil released;
        job_.reset();
    }

    RenderJob* operator->() const { return job_.get(); }

    /// From any thread. It ends the render in work, and any later one.
    void cancel() { isCancelled_ = true; }

    RenderJob::GoesOn goesOn() const {
        return [this](double /*progress*/) {
            checkSignals();
            if (isCancelled_) throw Error("the render is cancelled");
            return true;
        };
    }

private:
    std::unique_ptr<RenderJob> job_;
    std::atomic<bool> isCancelled_ = false;
};

/// `make` gives a string or a vector.
template <class Make> nb::bytes bytesFrom(const Make& make) {
    const auto made = withoutGil(make);
    PyObject* bytes = PyBytes_FromStringAndSize(reinterpret_cast<const char*>(made.data()), std::ssize(made));
    if (bytes == nullptr) throw std::bad_alloc();
    return nb::steal<nb::bytes>(bytes);
}

/// What a `Job` takes, from the words that follow `rayloom render`.
nb::typed<nb::dict, nb::str, nb::any> parseArguments(const std::vector<nb::bytes>& words) {
    std::vector<std::string> strings;
    strings.reserve(words.size());
    for (const nb::bytes& word : words) strings.emplace_back(word.c_str(), word.size());
    nb::dict arguments;
    for (const auto& [keyword, value] : job::parseRenderArguments(strings)) {
        const auto* text = std::get_if<std::string>(&value);
        arguments[keyword.c_str()] = text != nullptr ? nb::bytes(text->data(), text->size()) : nb::cast(value);
    }
    return arguments;
}

void bindJob(nb::module_& module) {
    nb::module_::import_("rayloom._core");
    watchForForkAndExit();
    const nb::call_guard<WithoutGil> released;
    nb::class_<PythonJob>(module, "Job")
        .def(
            "__init__",
            [](PythonJob* self, const nb::dict& arguments, const std::optional<std::filesystem::path>& folder) {
                const NativeFrame frame;
                job::RenderRequest request = job::makeRequest(optionValuesOf(arguments));
                if (folder) request.scene.file = *folder / request.scene.file;
                withoutGil([&] { new (self) PythonJob(std::move(request)); });
            },
            "arguments"_a, "folder"_a = nb::none())
        .def(
            "pending_frames", [](PythonJob& self) { return self->pendingFrames(); }, released)
        .def(
            "output_for",
            [](PythonJob& self, double frame) { return bytesFrom([&] { return self->outputFor(frame).string(); }); },
            "frame"_a)
        .def("separable_samples", [](PythonJob& self) { return self->separableSamples(); })
        .def(
            "load", [](PythonJob& self) { self->load(); }, released)
        .def("cancel", &PythonJob::cancel)
        .def_prop_rw(
            "device", [](PythonJob& self) { return self->stage().options().device; },
            [](PythonJob& self, const std::string& device) { self->stage().options().device = device; })
        .def("fallback_warning",
             [](PythonJob& self) {
                 return fallbackWarningOf(self->stage().options().device, self->stage().scene().device().info());
             })
        .def("take_warnings",
             [](PythonJob& self) {
                 nb::typed<nb::list, nb::str> warnings;
                 for (const std::string& warning : self->stage().takeWarnings()) warnings.append(decode(warning));
                 return warnings;
             })
        .def(
            "check_strict", [](PythonJob& self, size_t warnings) { self->request().scene.checkStrict(warnings); },
            "warnings"_a)
        .def(
            "render",
            [](PythonJob& self, double frame) {
                return bytesFrom([&] { return self->encoder(frame, self->render(frame, self.goesOn()))(); });
            },
            "frame"_a)
        .def(
            "render_samples",
            [](PythonJob& self, double frame, uint32_t first, uint32_t count) {
                return bytesFrom(
                    [&] { return self->renderSamples(frame, {first, count}, self.goesOn()).outputs.at(Aov::Color); });
            },
            "frame"_a, "first"_a, "count"_a)
        .def(
            "complete",
            [](PythonJob& self, double frame, const nb::bytes& color) {
                const std::span pixels(static_cast<const Vec4*>(color.data()), color.size() / sizeof(Vec4));
                return bytesFrom([&] { return self->encoder(frame, self->complete(frame, pixels))(); });
            },
            "frame"_a, "color"_a);
    module.def("parse_arguments", parseArguments, "words"_a);
    module.def("keywords", job::requestKeywords);
    module.def(
        "write_file",
        [](const nb::bytes& file, const nb::bytes& content) {
            const std::string_view bytes(content.c_str(), content.size());
            const WithoutGil released;
            job::writeFile(file.c_str(), bytes);
        },
        "file"_a, "content"_a);
}

}  // namespace
}  // namespace rayloom::python

NB_MODULE(_job, module) { rayloom::python::bindJob(module); }  // NOLINT
