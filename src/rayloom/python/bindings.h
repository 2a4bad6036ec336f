// The parts of the module `_core`.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "rayloom/python/call.h"
#include "rayloom/util/choose.h"

namespace rayloom::python {

using namespace nb::literals;
using SceneClass = nb::class_<PythonScene>;

void bindEdits(SceneClass& scene);
void bindShading(SceneClass& scene);
void bindWorlds(SceneClass& scene);
void bindQueries(nb::module_& module, SceneClass& scene);
void bindRenderer(nb::module_& module);

/// An id, a count or a mask. With `least` below 0, a negative one keeps its bits.
template <class T = uint32_t> T narrow(const char* name, int64_t value, int64_t least = 0) {
    if (value < least || value > int64_t{kNone}) throw BadArgument("{} is {}, which is out of range", name, value);
    return T{static_cast<uint32_t>(value)};
}

inline Array takeTransform(Call& call, nb::handle transform) {
    return call.takeIfGiven("transform", transform).value_or(AffineD::identity());
}

}  // namespace rayloom::python
