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

bool goesOn(double /*progress*/) { return checkSignals(), true; }

/// `make` gives a string or a vector.
template <class Make> nb::bytes bytesFrom(const Make& make) {
    const auto made = (nb::gil_scoped_release(), make());
    return nb::bytes(made.data(), made.size());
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
    const nb::call_guard<nb::gil_scoped_release> withoutGil;
    nb::class_<RenderJob>(module, "Job")
        .def(
            "__init__",
            [](RenderJob* self, const nb::dict& arguments, const std::optional<std::filesystem::path>& folder) {
                job::RenderRequest request = job::makeRequest(optionValuesOf(arguments));
                if (folder) request.scene.file = *folder / request.scene.file;
                const nb::gil_scoped_release released;
                new (self) RenderJob(std::move(request));
            },
            "arguments"_a, "folder"_a = nb::none())
        .def("pending_frames", &RenderJob::pendingFrames, withoutGil)
        .def("output_for", &RenderJob::outputFor, "frame"_a)
        .def("separable_samples", &RenderJob::separableSamples)
        .def_prop_rw(
            "device", [](RenderJob& self) { return self.stage().options().device; },
            [](RenderJob& self, const std::string& device) { self.stage().options().device = device; })
        .def("take_warnings",
             [](RenderJob& self) {
                 nb::typed<nb::list, nb::str> warnings;
                 for (const std::string& warning : self.stage().takeWarnings()) warnings.append(decode(warning));
                 return warnings;
             })
        .def(
            "check_strict", [](const RenderJob& self, size_t warnings) { self.request().scene.checkStrict(warnings); },
            "warnings"_a)
        .def(
            "render",
            [](RenderJob& self, double frame) {
                return bytesFrom([&] { return self.encoder(self.render(frame, goesOn))(); });
            },
            "frame"_a)
        .def(
            "render_samples",
            [](RenderJob& self, double frame, uint32_t first, uint32_t count) {
                return bytesFrom(
                    [&] { return self.renderSamples(frame, {first, count}, goesOn).outputs.at(Aov::Color); });
            },
            "frame"_a, "first"_a, "count"_a)
        .def(
            "complete",
            [](RenderJob& self, double frame, const nb::bytes& color) {
                const std::span pixels(static_cast<const Vec4*>(color.data()), color.size() / sizeof(Vec4));
                return bytesFrom([&] { return self.encoder(self.complete(frame, pixels))(); });
            },
            "frame"_a, "color"_a);
    module.def("parse_arguments", parseArguments, "words"_a);
    module.def("keywords", job::requestKeywords);
    module.def(
        "write_file",
        [](const std::filesystem::path& file, const nb::bytes& content) {
            const std::string_view bytes(content.c_str(), content.size());
            const nb::gil_scoped_release released;
            job::writeFile(file, bytes);
        },
        "file"_a, "content"_a);
}

}  // namespace
}  // namespace rayloom::python

NB_MODULE(_job, module) { rayloom::python::bindJob(module); }  // NOLINT
