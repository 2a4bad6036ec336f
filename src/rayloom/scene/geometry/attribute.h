// Named values on a mesh or on instances: normals, texture coordinates, colours.
#pragma once

#include <string>
#include <vector>

#include "rayloom/scene/geometry/attribute_record.h"

namespace rayloom {

struct Attribute {
    std::string name;
    Interpolation interpolation;
    /// 1 to 4.
    uint8_t components;
    std::vector<float> values;
};

}  // namespace rayloom
