#include "rayloom/usd/stage/diagnostics.h"

#include <fstream>

#include "rayloom/device/cpu_fallback.h"

namespace rayloom::usd {
namespace {

/// What lies between the first `close` and the last `open` before it. Empty if there is no such pair.
std::string textBefore(const std::string& message, const std::string& close, char open) {
    const size_t end = message.find(close);
    const size_t start = end == std::string::npos || end == 0 ? std::string::npos : message.rfind(open, end - 1);
    return start == std::string::npos ? "" : message.substr(start + 1, end - start - 1);
}

/// Adds the cause where USD does not give it.
std::string explained(std::string message) {
    message = message.substr(0, message.find(" (instantiating stage on stage"));
    for (const char* close : {"@ for ", "@ of layer"}) {
        if (textBefore(message, close, '@').find('\\') != std::string::npos)
            return format("{} ({})", message, kOnlySlashes);
    }
    std::string start(3, 0);
    if (std::ifstream(textBefore(message, "> is not a valid usda", '<')).read(start.data(), 3) &&
        start == "\xef\xbb\xbf")
        return message + " (it starts with a byte-order mark, which USD does not allow: save it as UTF-8 without one)";
    return message;
}

}  // namespace

void Diagnostics::add(const std::string& message) {
    // It is no fault of the scene's, and each front tells of it in its own way.
    if (message.starts_with(CpuFallback::kPrefix)) return;
    const std::string line = printable(explained(TfStringJoin(TfStringTokenize(message, "\r\n\t"), " ")));
    const std::scoped_lock lock(mutex_);
    if (seen_.insert(line).second) fresh_.push_back(line);
}

}  // namespace rayloom::usd
