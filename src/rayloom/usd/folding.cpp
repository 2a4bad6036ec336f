#include "rayloom/usd/folding.h"

#include <algorithm>
#include <unordered_map>

#include "rayloom/util/error.h"

namespace rayloom::usd {
namespace {

std::string primOf(const std::string& message) {
    return message.starts_with('/') ? message.substr(0, message.find(": ")) : "";
}

/// Without what is quoted, as we and OpenUSD quote, and without digits.
std::string causeOf(const std::string& message) {
    std::string cause;
    for (size_t i = primOf(message).size(); i < message.size(); ++i) {
        const char letter = message[i];
        const bool opens = letter == '<' || letter == '@' || (letter == '\'' && i > 0 && message[i - 1] == ' ');
        if (const size_t end = opens ? message.find(letter == '<' ? '>' : letter, i + 1) : std::string::npos;
            end != std::string::npos) {
            i = end;
        } else if (letter < '0' || letter > '9') {
            cause += letter;
        }
    }
    return cause;
}

}  // namespace

std::vector<std::string> folded(const std::vector<std::string>& messages) {
    constexpr size_t kMostNamed = 4;
    struct Group {
        std::string first;
        size_t others = 0;
        std::vector<std::string> prims;
    };
    std::vector<Group> groups;
    std::unordered_map<std::string, size_t> byCause;
    for (const std::string& message : messages) {
        const auto [entry, isNew] = byCause.try_emplace(causeOf(message), groups.size());
        Group& group = isNew ? groups.emplace_back(Group{message}) : groups[entry->second];
        group.others += isNew ? 0 : 1;
        const std::string prim = primOf(message);
        if (group.prims.size() <= kMostNamed + 1 && std::ranges::count(group.prims, prim) == 0)
            group.prims.push_back(prim);
    }
    std::vector<std::string> lines;
    for (const Group& group : groups) {
        std::string named;
        for (size_t i = 1; i < group.prims.size(); ++i)
            named += (i == 1 ? ": " : ", ") + (i > kMostNamed ? "..." : group.prims[i]);
        lines.push_back(group.others == 0 ? group.first
                                          : format("{} (and {} more like it{})", group.first, group.others, named));
    }
    return lines;
}

}  // namespace rayloom::usd
