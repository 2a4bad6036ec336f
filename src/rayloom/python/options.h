// Options as Python's keyword arguments.
#pragma once

#include <nanobind/nanobind.h>

#include "rayloom/util/option.h"

namespace rayloom::python {

namespace nb = nanobind;

/// Leaves out those that are None. Text and paths come as the file system encodes them.
OptionValues optionValuesOf(const nb::dict& keywords);

/// As a signature has it: "samples: int = 128".
std::string parameterOf(const Option& option);

}  // namespace rayloom::python
