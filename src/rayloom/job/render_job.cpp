#include "rayloom/job/render_job.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "rayloom/job/image_encoding.h"
#include "rayloom/job/output_file.h"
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

/// Returns whether the output is an EXR file.
bool checkOutputName(const RenderRequest& request) {
    std::string extension = std::filesystem::path(request.output).extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (extension != ".exr" && extension != ".png")
        throw UsageError(fmt::format("the output '{}' must end in .exr or .png", request.output));
    if (extension == ".png" && std::ranges::any_of(request.aovs, [](Aov aov) { return aov != Aov::Color; })) {
        throw UsageError("--aov needs an .exr output: a PNG holds only colour");
    }
    if (extension == ".exr" && request.tone != Tone{})
        throw UsageError("--exposure and --tone need a .png output: an EXR file stays linear");
    if (request.frames && request.frames->count() > 1 && numbered(request.output, 0) == request.output) {
        throw UsageError(fmt::format("the output '{}' needs #### in its name, or each frame would replace the last",
                                     request.output));
    }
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
    if (!request.output.empty()) checkOutputName(request);
    return request.scene.file;
}

}  // namespace

RenderJob::RenderJob(RenderRequest request) : request_(std::move(request)), stage_(fileOfChecked(request_)) {
    if (request_.output.empty()) request_.output = stage_.productName();
    if (request_.output.empty())
        throw UsageError("-o is required: the stage has no RenderProduct that names an output");
    isExr_ = checkOutputName(request_);
    request_.aovs.push_back(Aov::Color);

    applyTo(stage_.options(), request_);
    const double start = stage_.frameRange().value_or(std::pair(0.0, 0.0)).first;
    frames_ = request_.frames.value_or(FrameRange{start, start, 1});
    if (request_.frames) stage_.setFrame(frames_.first);
    view_ = stage_.setView(request_.view);
}

std::vector<double> RenderJob::pendingFrames() const {
    std::vector<double> pending;
    for (size_t index = 0; index < frames_.count(); ++index) {
        const std::filesystem::path file = outputFor(frames_.at(index));
        if (request_.skipsExisting && isFinished(file)) continue;
        checkWritable(file);
        pending.push_back(frames_.at(index));
    }
    return pending;
}

std::filesystem::path RenderJob::outputFor(double frame) const { return numbered(request_.output, frame); }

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

std::function<std::string()> RenderJob::encoder(usd::Image picture) const {
    std::map<std::string, std::string> tables = idTables(stage_, picture);
    return [picture = std::move(picture), tables = std::move(tables), isExr = isExr_, tone = request_.tone] {
        return isExr ? encodeExr(picture, tables) : encodePng(picture, tone);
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
