// An option is declared once, as an `Option`. Every front takes its name, default, range and help from there.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace rayloom {

/// What a front was given, before it is checked. A number may come as text.
using OptionValue = std::variant<bool, double, std::string, std::vector<double>, std::vector<std::string>>;
/// By `Option::keyword`.
using OptionValues = std::map<std::string, OptionValue>;

struct Option {
    enum class Reach : uint8_t {
        EveryFront,
        /// Only a host's panel and a stage's RenderSettings.
        Settings,
        /// A render setting that no panel shows.
        Hidden,
    };

    /// In camel case. Each front spells it in its own way.
    const char* name;
    /// The default, which gives the type too.
    std::variant<bool, int, float, const char*> initial;
    const char* help = "";
    /// A word for the default, which may then lie outside the range.
    const char* initialWord = nullptr;
    /// The range of a number.
    double least = 0, most = 0;
    /// Whether a number above the range counts as `most`.
    bool saturates = false;
    /// The words that text may be. For an enum, they are in the order of its values.
    std::span<const char* const> choices = {};
    /// In place of choices: the form of the text, and a test of it.
    const char* form = nullptr;
    bool (*hasForm)(const std::string&) = nullptr;
    /// Where the command line, or Hydra, has another name for it.
    const char* flagName = nullptr;
    const char* settingName = nullptr;
    Reach reach = Reach::EveryFront;

    /// As in "--time-limit", "time_limit" and "rayloom:timeLimit".
    std::string flag() const;
    std::string keyword() const;
    std::string setting() const;

    bool isSwitch() const { return std::holds_alternative<bool>(initial); }
    bool isText() const { return std::holds_alternative<const char*>(initial); }
    /// What it takes, as in "a whole number from 1 to 8".
    std::string expected() const;
    OptionValue initialValue() const;
    /// A bool, a number or text, as the type is. Throws a `BadArgument` that calls the option `shownName`.
    OptionValue checked(const OptionValue& given, const std::string& shownName) const;

    template <class T> T initialAs() const { return convert<T>(initialValue()); }

    template <class T>
    void assign(std::optional<T>& member, const OptionValue& given, const std::string& shownName) const {
        member = convert<T>(checked(given, shownName));
    }

    template <class T> void assign(T& member, const OptionValue& given, const std::string& shownName) const {
        member = convert<T>(checked(given, shownName));
    }

    /// What a front would be given, to set a member to this.
    template <class T> OptionValue valueOf(const T& member) const {
        if constexpr (std::is_enum_v<T>) {
            const auto index = static_cast<size_t>(member);
            return index < choices.size() ? std::string(choices[index]) : std::to_string(index);
        } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
            const OptionValue number = static_cast<double>(member);
            return initialWord != nullptr && number == initialValue() ? OptionValue(std::string(initialWord)) : number;
        } else {
            return member;
        }
    }

private:
    size_t indexOfChoice(const std::string& word) const;

    template <class T> T convert(const OptionValue& value) const {
        if constexpr (std::is_enum_v<T>) {
            return static_cast<T>(indexOfChoice(std::get<std::string>(value)));
        } else if constexpr (std::is_floating_point_v<T>) {
            return static_cast<T>(std::get<double>(value));
        } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            // A seed keeps its bits, whether the member is signed or not.
            return static_cast<T>(static_cast<int64_t>(std::get<double>(value)));
        } else {
            return std::get<T>(value);
        }
    }
};

/// "timeLimit" becomes "time_limit".
std::string snakeCase(const std::string& name);
/// For a message. Text is in quotes.
std::string describe(const OptionValue& value);

}  // namespace rayloom
