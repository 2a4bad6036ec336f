#include "rayloom/api/array.h"

#include "rayloom/api/argument.h"

namespace rayloom {

size_t Array::size() const { return countOf(shape); }
size_t Array::bytes() const { return size() * bytesOf(type); }

}  // namespace rayloom
