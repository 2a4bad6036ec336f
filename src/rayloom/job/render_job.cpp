#include "rayloom/job/render_job.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "rayloom/job/image_encoding.h"
#include "rayloom/job/output_plan.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom::job {
namespace {

/// Puts the frame's number in place of the last run of '#' in the file's name, padded to its length.
std::filesystem::path numbered(const std::filesystem::path& pattern, double frame) {
    std::string name = pattern.filename().string();
    const size_t last = name.find_last_of('#');
    if (last == std::string::npos) return pattern;
    const size_t first = name.find_last_not_of('#', last) + 1;
    const size_t width = last + 1 - first;
    const bool whole = std::fabs(frame - std::round(frame)) < 1e-6;
    const std::string number =
        whole ? fmt::format("{:0{}}", std::llround(frame), width) : fmt::format("{:0{}.3f}", frame, width + 4);
    return pattern.parent_path() / name.replace(first, width, number);
}

/// Returns whether it is that of an EXR file.
bool checkOutputName(const RenderRequest& request, const std::filesystem::path& name) {
    std::string extension = name.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (extension != ".exr" && extension != ".png")
        throw UsageError(fmt::format("the output '{}' must end in .exr or .png", name.string()));
    if (extension == ".png" && std::ranges::any_of(request.aovs, [](Aov aov) { return aov != Aov::Color; })) {
        throw UsageError("--aov needs an .exr output: a PNG holds only colour");
    }
    if (extension == ".exr" && request.tone != Tone{})
        throw UsageError("--exposure and --tone need a .png output: an EXR file stays linear");
    return extension == ".exr";
}

std::map<std::string, std::string> idTables(const usd::Stage& stage, const usd::Image& picture) {
    const auto asJson = [](const auto& pathsById) {
        nlohmann::json table = nlohmann::json::object();
        for (const auto& [id, paths] : pathsById) table[std::to_string(id)] = paths;
        return table.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    std::map<std::string, std::string> tables;
    if (picture.outputs.contains(Aov::Prim)) tables["rayloom:objects"] = asJson(stage.objectPaths());
    if (picture.outputs.contains(Aov::Material)) tables["rayloom:materials"] = asJson(stage.materialPaths());
    return tables;
}

void applyTo(usd::Options& options, const RenderRequest& request) {
    usd::Options asked;
    usd::applyOptions(request.scene.options, asked);
    // Whoever asks for a time or a noise does not want to be stopped by a count that they did not give.
    if (asked.timeLimit > 0 || asked.noise > 0) options.samples = StopRule::kMostSamples;
    usd::applyOptions(request.scene.options, options);
}

bool isFinished(const std::filesystem::path& file) {
    std::string ending = kUnfinished;
    return is_regular_file(file) &&
           std::ifstream(file).seekg(-std::ssize(ending), std::ios::end).read(ending.data(), std::ssize(ending)) &&
           ending != kUnfinished;
}

/// A wrong name is reported before the stage takes its time to open.
const std::filesystem::path& fileOfChecked(const RenderRequest& request) {
    if (request.output.empty()) return request.scene.file;
    checkOutputName(request, request.output);
    if (request.frames && request.frames->count() > 1 && numbered(request.output, 0) == request.output) {
        throw UsageError(fmt::format("the output '{}' needs #### in its name, or each frame would replace the last",
                                     request.output));
    }
    return request.scene.file;
}

}  // namespace

RenderJob::RenderJob(RenderRequest request) : request_(std::move(request)), stage_(fileOfChecked(request_)) {
    request_.aovs.push_back(Aov::Color);

    applyTo(stage_.options(), request_);
    const double start = stage_.frameRange().value_or(std::pair(0.0, 0.0)).first;
    frames_ = request_.frames.value_or(FrameRange{start, start, 1});
    if (request_.frames) stage_.setFrame(frames_.first);
    view_ = stage_.setView(request_.view);
}

std::vector<double> RenderJob::pendingFrames(const std::filesystem::path& statsFile) const {
    OutputPlan plan;
    std::vector<double> pending;
    for (size_t index = 0; index < frames_.count(); ++index) {
        const double frame = frames_.at(index);
        const std::filesystem::path file = outputFor(frame);
        if (request_.output.empty()) checkNameFromScene(file, request_.scene.file);
        checkOutputName(request_, file);
        if (isLog(file)) throw UsageError(fmt::format("the output '{}' is this program's log", file.string()));
        plan.add(file, fmt::format("frame {:g}", frame));
        if (!request_.skipsExisting || !isFinished(file)) pending.push_back(frame);
    }
    if (!statsFile.empty()) plan.add(statsFile, "--stats");
    if (plan.replacesFiles()) plan.checkSpares(stage_.inputFiles());

    for (const double frame : pending) checkWritable(outputFor(frame));
    if (!statsFile.empty()) checkWritable(statsFile);
    return pending;
}

std::filesystem::path RenderJob::outputFor(double frame) const {
    const std::string name = request_.output.empty() ? stage_.productName(frame) : request_.output;
    if (name.empty()) throw UsageError("-o is required: the stage has no RenderProduct that names an output");
    return numbered(name, frame);
}

void RenderJob::load() {
    if (!isLoaded_) stage_.update();
    isLoaded_ = true;
}

usd::Image RenderJob::render(double frame, const GoesOn& goesOn) { return renderOutputs(frame, request_.aovs, goesOn); }

usd::Image RenderJob::renderOutputs(double frame, std::span<const Aov> outputs, const GoesOn& goesOn) {
    load();
    const bool wantsMotion = std::ranges::count(outputs, Aov::Motion) > 0;
    if (std::exchange(lastFrame_, std::nullopt) != frame - 1 && wantsMotion) {
        stage_.setFrame(frame - 1);
        stage_.render(std::array{Aov::Motion});
    }
    if (request_.frames || wantsMotion) stage_.setFrame(frame);
    usd::Image picture = stage_.render(outputs, goesOn);
    lastFrame_ = frame;
    return picture;
}

std::function<std::string()> RenderJob::encoder(double frame, usd::Image picture) {
    const bool isExr = checkOutputName(request_, outputFor(frame));
    std::map<std::string, std::string> tables = idTables(stage_, picture);
    return [picture = std::move(picture), tables = std::move(tables), isExr, tone = request_.tone,
            space = stage_.options().colorSpace] {
        return isExr ? encodeExr(picture, space, tables) : encodePng(picture, space, tone);
    };
}

uint32_t RenderJob::separableSamples() {
    const usd::Options& options = stage_.options();
    const bool tracesPaths = options.settings(view_.size.width, view_.size.height).mode == RenderMode::Path;
    return tracesPaths && options.timeLimit <= 0 && options.noise <= 0 ? options.samples : 0;
}

usd::Image RenderJob::renderSamples(double frame, Range samples, const GoesOn& goesOn) {
    usd::Options& options = stage_.options();
    const ScopeExit restore([&, all = options.samples] { options.firstSample = 0, options.samples = all; });
    options.firstSample = static_cast<int>(samples.first);
    options.samples = static_cast<int>(samples.count);
    return renderOutputs(frame, std::array{Aov::Color}, goesOn);
}

usd::Image RenderJob::complete(double frame, std::span<const Vec4> color) {
    if (color.size() != size_t{view_.size.width} * view_.size.height) throw Error("the colour is of another size");
    std::vector<Aov> others = request_.aovs;
    std::erase(others, Aov::Color);
    usd::Image picture =
        others.empty() ? usd::Image{view_.size.width, view_.size.height} : renderOutputs(frame, others, {});
    const std::span<const std::byte> bytes = std::as_bytes(color);
    picture.outputs[Aov::Color].assign(bytes.begin(), bytes.end());
    return picture;
}

}  // namespace rayloom::job
