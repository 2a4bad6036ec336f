#include "rayloom/job/request.h"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <regex>

#include "rayloom/job/image_encoding.h"

namespace rayloom::job {
namespace {

constexpr Option kScene{.name = "scene", .initial = "", .help = "A .usd, .usda, .usdc or .usdz file"};
constexpr Option kOutput{
    .name = "output", .initial = "", .help = "An .exr or .png file; #### takes the frame number", .form = "FILE"};
constexpr Option kStrict{
    .name = "strict", .initial = false, .help = "Fail if anything in the scene is left out or not supported"};
constexpr Option kCamera{
    .name = "camera", .initial = "", .help = "A camera's path or name", .initialWord = "the stage's"};
constexpr Option kSize{.name = "size",
                       .initial = "",
                       .help = "Pixels",
                       .initialWord = "the stage's, or 1280 on the long side",
                       .form = "WxH"};
constexpr Option kFrames{
    .name = "frames", .initial = "", .help = "Frames to render", .initialWord = "the first", .form = "A[:B[:STEP]]"};
constexpr Option kAov{
    .name = "aov", .initial = "", .help = "More channels for an EXR file, with commas between", .form = "LIST"};
constexpr Option kExposure{
    .name = "exposure", .initial = 0.0F, .help = "Stops by which a PNG is brightened", .least = -64, .most = 64};
constexpr Option kTone{.name = "tone",
                       .initial = "clip",
                       .help = "How a PNG shows what is brighter than white",
                       .choices = kToneCurveNames};
constexpr Option kSkipExisting{
    .name = "skipExisting", .initial = false, .help = "Leave out the frames whose files are there"};

/// Calls `visit(option, member)` for each of a request's own.
template <class Visit> void forEachRequestOption(RenderRequest& request, const Visit& visit) {
    visit(kScene, request.scene.file);
    visit(kOutput, request.output);
    visit(kCamera, request.view.camera);
    visit(kSize, request.view.size);
    visit(kFrames, request.frames);
    visit(kAov, request.aovs);
    visit(kExposure, request.tone.stops);
    visit(kTone, request.tone.curve);
    visit(kStrict, request.scene.strict);
    visit(kSkipExisting, request.skipsExisting);
}

/// Those, and the delegate's.
template <class Visit> void forEachArgument(RenderRequest& request, const Visit& visit) {
    forEachRequestOption(request, visit);
    usd::Options options;
    usd::forEachOption(options, [&](const Option& option, auto& member) {
        if (option.reach == Option::Reach::EveryFront) visit(option, member);
    });
}

/// Python gives numbers, and the command line text, whose numbers are the groups of `pattern`. Empty for anything else.
std::vector<double> numbersOf(const OptionValue& value, const std::string& pattern) {
    if (const auto* number = std::get_if<double>(&value)) return {*number};
    if (const auto* numbers = std::get_if<std::vector<double>>(&value)) return *numbers;
    std::vector<double> numbers;
    std::smatch groups;
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr || !std::regex_match(*text, groups, std::regex(pattern))) return {};
    for (size_t i = 1; i < groups.size() && groups[i].matched; ++i) numbers.push_back(std::stod(groups[i]));
    return numbers;
}

template <class T> void assign(const Option& option, T& member, const OptionValue& value) {
    option.assign(member, value, option.flag());
}

void assign(const Option& option, std::filesystem::path& file, const OptionValue& value) {
    file = std::get<std::string>(option.checked(value, option.name));
}

void assign(const Option& option, std::optional<usd::Size>& size, const OptionValue& value) {
    const std::vector<double> sides = numbersOf(value, R"((\d{1,9})[xX](\d{1,9}))");
    const auto isCount = [](double side) { return side >= 0 && side <= UINT32_MAX && side == std::floor(side); };
    if (sides.size() != 2 || !std::ranges::all_of(sides, isCount))
        throw BadArgument("{} is {}, and must be a width and a height, as in 1920x1080", option.flag(),
                          describe(value));
    size = {static_cast<uint32_t>(sides[0]), static_cast<uint32_t>(sides[1])};
    try {
        RenderSettings{.width = size->width, .height = size->height}.validate();
    } catch (const Error& error) {
        throw BadArgument("{}: {}", option.flag(), error.what());
    }
}

void assign(const Option& option, std::optional<FrameRange>& frames, const OptionValue& value) {
    constexpr double kMostFrames = 1e6;
    constexpr double kLargest = 1e9;
    const std::string number = R"((-?\d{1,9}(?:\.\d{1,9})?))";
    const std::vector<double> parts = numbersOf(value, number + "(?::" + number + "(?::" + number + ")?)?");
    const auto isTime = [&](double part) { return std::fabs(part) < kLargest; };
    if (parts.empty() || parts.size() > 3 || !std::ranges::all_of(parts, isTime))
        throw BadArgument("{} is {}, and must be A, A:B or A:B:STEP", option.flag(), describe(value));
    frames = {parts[0], parts[parts.size() > 1 ? 1 : 0], parts.size() > 2 ? parts[2] : 1};
    const double steps = (frames->last - frames->first) / frames->step;
    if (std::fabs(frames->step) < 1e-3 || steps < 0 || steps >= kMostFrames) {
        throw BadArgument("{} is {}, and must get from A to B in under a million steps of at least 0.001",
                          option.flag(), describe(value));
    }
}

void assign(const Option& option, std::vector<Aov>& aovs, const OptionValue& value) {
    const auto passes = passNames(&Pass::fileName);
    std::vector<const char*> flags(passes.size());
    std::ranges::transform(passes, flags.begin(), [](const auto& pass) { return pass.first; });
    const Option oneOutput{.name = option.name, .initial = "", .choices = flags};
    const auto add = [&](const OptionValue& flag) {
        const std::string known = std::get<std::string>(oneOutput.checked(flag, "one of " + option.flag()));
        aovs.push_back(passes[std::ranges::find(flags, known) - flags.begin()].second);
    };
    const auto* list = std::get_if<std::vector<std::string>>(&value);
    if (list == nullptr) return add(value);
    std::ranges::for_each(*list, add);
}

/// What stands for its value in the help.
std::string placeholderOf(const Option& option) {
    if (!option.choices.empty()) return fmt::to_string(fmt::join(option.choices, "|"));
    if (option.isText()) return option.form != nullptr ? option.form : "TEXT";
    const char* number = std::holds_alternative<int>(option.initial) ? "N" : "X";
    return option.initialWord != nullptr ? fmt::format("{}|{}", option.initialWord, number) : number;
}

void addFlag(CLI::App& command, const Option& option, OptionValues& arguments) {
    const auto store = [&arguments, key = option.keyword()](const auto& value) { arguments[key] = value; };
    if (option.isSwitch()) {
        command.add_flag_function(option.flag(), [store](int64_t count) { store(count > 0); }, option.help);
        return;
    }
    const std::string initial = option.initialWord != nullptr ? option.initialWord
                                : option.isText()             ? option.initialAs<std::string>()
                                                              : describe(option.initialValue());
    const std::string help = initial.empty() ? option.help : fmt::format("{} [{}]", option.help, initial);
    const std::string names = &option == &kScene ? option.name : (&option == &kOutput ? "-o," : "") + option.flag();
    CLI::Option* flag = &option == &kAov
                            ? command.add_option_function<std::vector<std::string>>(names, store, help)->delimiter(',')
                            : command.add_option_function<std::string>(names, store, help);
    flag->allow_extra_args(false)->required(&option == &kScene)->type_name(placeholderOf(option));
}

}  // namespace

void addSceneOptions(CLI::App& command, OptionValues& arguments) {
    addFlag(command, kScene, arguments);
    const usd::Options options;
    usd::forEachSceneOption(options, [&](const Option& option, const auto&) { addFlag(command, option, arguments); });
    addFlag(command, kStrict, arguments);
}

void addRenderOptions(CLI::App& command, OptionValues& arguments) {
    RenderRequest request;
    forEachArgument(request, [&](const Option& option, const auto&) { addFlag(command, option, arguments); });
}

OptionValues parseRenderArguments(std::vector<std::string> words) {
    OptionValues arguments;
    CLI::App command;
    addRenderOptions(command, arguments);
    std::ranges::reverse(words);
    try {
        command.parse(words);
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    return arguments;
}

std::vector<std::string> requestKeywords() {
    std::vector<std::string> keywords;
    RenderRequest request;
    forEachArgument(request, [&](const Option& option, const auto&) { keywords.push_back(option.keyword()); });
    return keywords;
}

RenderRequest makeRequest(const OptionValues& arguments) try {
    RenderRequest request{.scene = {.options = arguments}};
    forEachArgument(request, [&](const Option& option, auto& member) {
        if (const auto given = arguments.find(option.keyword()); given != arguments.end())
            assign(option, member, given->second);
    });
    forEachRequestOption(request,
                         [&](const Option& option, const auto&) { request.scene.options.erase(option.keyword()); });
    return request;
} catch (const BadArgument& error) {
    throw UsageError(error.what());
}

}  // namespace rayloom::job
