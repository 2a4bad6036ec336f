#include "rayloom/usd/session/options.h"

namespace rayloom::usd {

bool namesDevice(const std::string& id) {
    const std::string gpu = "cuda:";
    return id == "auto" || id == "cpu" || id == "cuda" ||
           (id.starts_with(gpu) && id != gpu && id.find_first_not_of("0123456789", gpu.size()) == std::string::npos);
}

RenderSettings Options::settings(uint32_t width, uint32_t height) const {
    RenderSettings settings = settingsOf(*this, width, height);
    settings.firstSample = static_cast<uint32_t>(firstSample);
    return settings;
}

void applyOptions(const OptionValues& given, Options& options) {
    forEachOption(options, [&](const Option& option, auto& member) {
        if (const auto found = given.find(option.keyword()); found != given.end())
            option.assign(member, found->second, found->first);
    });
}

}  // namespace rayloom::usd
