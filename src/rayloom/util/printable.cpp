#include "rayloom/util/printable.h"

#include <array>
#include <bit>

namespace rayloom {
namespace {

struct Character {
    char32_t code;
    size_t length;
};

/// A byte that starts no UTF-8 sequence stands for itself, as it does on an 8-bit terminal.
Character firstOf(std::string_view text) {
    constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
    const auto lead = static_cast<unsigned char>(text.front());
    const size_t length = std::countl_one(lead);
    const Character byte{lead, 1};
    if (length < 2 || length > 4 || length > text.size()) return byte;
    char32_t code = lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80) return byte;
        code = code << 6 | (next & 0x3F);
    }
    return code >= kLeastOfLength[length] ? Character{code, length} : byte;
}

bool isControl(char32_t code) {
    const bool reordersText = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || reordersText;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const Character first = firstOf(text);
        shown += isControl(first.code) ? "?" : text.substr(0, first.length);
        text.remove_prefix(first.length);
    }
    return shown;
}

}  // namespace rayloom
