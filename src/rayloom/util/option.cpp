#include "rayloom/util/option.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>

#include "rayloom/util/error.h"

namespace rayloom {
namespace {

/// NaN for what is no number.
double numberOf(const OptionValue& value) {
    constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();
    if (const auto* number = std::get_if<double>(&value)) return *number;
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr) return kNoNumber;
    std::istringstream stream(*text);
    stream.imbue(std::locale::classic());
    double number = 0;
    return stream >> number && stream.eof() ? number : kNoNumber;
}

std::string shown(bool value) { return value ? "true" : "false"; }
std::string shown(const std::string& text) { return "'" + text + "'"; }

std::string shown(double number) {
    std::ostringstream text;
    text << std::setprecision(number == std::floor(number) ? 12 : 7) << number;
    return text.str();
}

template <class T> std::string shown(const std::vector<T>& values) {
    std::string list;
    for (const T& value : values) list += (list.empty() ? "" : ", ") + shown(value);
    return "(" + list + ")";
}

}  // namespace

std::string snakeCase(const std::string& name) {
    std::string words;
    for (const char letter : name) {
        if (letter >= 'A' && letter <= 'Z') {
            words += {'_', static_cast<char>(letter - 'A' + 'a')};
        } else {
            words += letter;
        }
    }
    return words;
}

std::string describe(const OptionValue& value) {
    return std::visit([](const auto& held) { return shown(held); }, value);
}

std::string Option::keyword() const { return snakeCase(flagName != nullptr ? flagName : name); }

std::string Option::flag() const {
    std::string words = "--" + keyword();
    std::ranges::replace(words, '_', '-');
    return words;
}

std::string Option::setting() const { return settingName != nullptr ? settingName : format("rayloom:{}", name); }

std::string Option::expected() const {
    if (isSwitch()) return "true or false";
    if (!isText()) {
        return format("{}a {}number from {} to {}", initialWord != nullptr ? format("{}, or ", initialWord) : "",
                      std::holds_alternative<int>(initial) ? "whole " : "", shown(least), shown(most));
    }
    if (choices.empty()) return form != nullptr ? form : "text";
    std::string list = choices.front();
    for (size_t i = 1; i < choices.size(); ++i)
        list += format("{}{}", i + 1 < choices.size() ? ", " : " or ", choices[i]);
    return list;
}

OptionValue Option::initialValue() const {
    if (isSwitch()) return std::get<bool>(initial);
    if (isText()) return std::string(std::get<const char*>(initial));
    return std::holds_alternative<int>(initial) ? static_cast<double>(std::get<int>(initial))
                                                : static_cast<double>(std::get<float>(initial));
}

size_t Option::indexOfChoice(const std::string& word) const {
    return std::find(choices.begin(), choices.end(), word) - choices.begin();
}

OptionValue Option::checked(const OptionValue& given, const std::string& shownName) const {
    const auto* text = std::get_if<std::string>(&given);
    const double number = numberOf(given);
    if (isSwitch()) {
        if (std::holds_alternative<bool>(given)) return given;
        if (number == 0 || number == 1) return number == 1;
    } else if (isText()) {
        if (text != nullptr && (choices.empty() || indexOfChoice(*text) < choices.size()) &&
            (hasForm == nullptr || hasForm(*text)))
            return given;
    } else {
        if (text != nullptr && initialWord != nullptr && *text == initialWord) return initialValue();
        const bool fitsType = std::holds_alternative<float>(initial) || number == std::floor(number);
        // A float member holds the least value only to rounding.
        const bool isEnough = number >= least || number == static_cast<float>(least);
        if (fitsType && isEnough && (number <= most || saturates)) return std::min(number, most);
    }
    throw BadArgument("{} is {}, and must be {}", shownName, describe(given), expected());
}

}  // namespace rayloom
