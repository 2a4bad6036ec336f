// An array as a caller gave it: its shape, and errors that name it.
#pragma once

#include "rayloom/api/array.h"
#include "rayloom/api/array_reader.h"
#include "rayloom/util/error.h"

namespace rayloom {

inline constexpr int64_t kAnySize = -1;

size_t bytesOf(Scalar type);
size_t countOf(std::span<const int64_t> shape);
/// As in "(N, 3)".
std::string describe(const Shape& shape);

class Argument {
public:
    Argument(const char* name, Array array);

    const char* name() const { return name_; }
    /// Its strides are filled in.
    const Array& array() const { return array_; }
    const Shape& shape() const { return array_.shape; }

    bool has(const Shape& pattern) const;
    const Argument& require(const Shape& pattern) const;
    const Argument& requireWholeNumbers() const;
    BadArgument wrongShape(const std::string& wanted) const;

    /// The axes before those of an item. Throws unless it ends in those.
    Shape leading(const Shape& item) const;
    /// (4, 4) or (3, 4), whichever it may end in.
    Shape transformItem() const;
    Shape leadingOfTransforms() const { return leading(transformItem()); }
    /// Widens `common` as NumPy would to take in `leading(item)`.
    void joinShape(Shape& common, const Shape& item) const;
    const Argument& requireBroadcastsTo(const Shape& common, const Shape& item) const;
    /// Repeated so that it has these axes before an item's.
    Argument broadcast(const Shape& common, size_t itemAxes) const;
    Argument withRowsReversed() const;

    /// With its last `itemAxes` left out, and as few others as its layout allows.
    ArrayReader reader(size_t itemAxes = 0) const;
    bool isPacked() const;

private:
    const char* name_;
    Array array_;
};

}  // namespace rayloom
