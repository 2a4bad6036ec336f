#include "rayloom/python/options.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "rayloom/util/error.h"

namespace rayloom::python {
namespace {

OptionValue optionValueOf(const std::string& keyword, nb::handle value) {
    if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
    if (nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value) || nb::hasattr(value, "__fspath__")) {
        const auto bytes = nb::cast<nb::bytes>(nb::module_::import_("os").attr("fsencode")(value));
        return std::string(bytes.c_str(), bytes.size());
    }
    if (std::vector<std::string> words; nb::try_cast(value, words)) return words;
    if (std::vector<double> numbers; nb::try_cast(value, numbers)) return numbers;
    if (double number = 0; nb::try_cast(value, number)) return number;
    throw BadArgument("{} cannot be {}", keyword, nb::repr(value).c_str());
}

}  // namespace

OptionValues optionValuesOf(const nb::dict& keywords) {
    OptionValues values;
    for (const auto& [key, value] : keywords) {
        const auto keyword = nb::cast<std::string>(key);
        if (!value.is_none()) values[keyword] = optionValueOf(keyword, value);
    }
    return values;
}

std::string parameterOf(const Option& option) {
    constexpr std::array kTypes{"bool", "int", "float", "str"};
    const std::string typed = format("{}: {}", snakeCase(option.name), kTypes.at(option.initial.index()));
    if (option.initialWord != nullptr) return typed + " | None = None";
    if (option.isSwitch()) return typed + (option.initialAs<bool>() ? " = True" : " = False");
    return format("{} = {}", typed, describe(option.initialValue()));
}

}  // namespace rayloom::python
