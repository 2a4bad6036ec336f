#include "rayloom/api/argument.h"

#include <algorithm>
#include <utility>

namespace rayloom {

size_t bytesOf(Scalar type) {
    constexpr std::array<uint8_t, 13> kBytes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8};
    return kBytes.at(static_cast<size_t>(type));
}

size_t countOf(std::span<const int64_t> shape) {
    // In double, which broadcasting cannot make wrap round.
    double count = 1;
    for (const int64_t size : shape) count *= static_cast<double>(size);
    return static_cast<size_t>(min(count, 0x1p53));
}

std::string describe(const Shape& shape) {
    std::string sizes;
    for (const int64_t size : shape)
        sizes += (sizes.empty() ? "" : ", ") + (size == kAnySize ? "N" : std::to_string(size));
    return format("({}{})", sizes, shape.size() == 1 ? "," : "");
}

Argument::Argument(const char* name, Array array) : name_(name), array_(std::move(array)) {
    if (shape().size() > ArrayReader::kMostAxes || std::ranges::any_of(shape(), [](int64_t size) { return size < 0; }))
        throw wrongShape(format("at most {} sizes from 0 up", ArrayReader::kMostAxes));
    if (array_.size() >= kNone) throw wrongShape(format("one of fewer than {} numbers", kNone));
    if (array_.size() > 0 &&
        (array_.data == nullptr || std::bit_cast<uintptr_t>(array_.data) % bytesOf(array_.type) != 0))
        throw BadArgument("{} has no data, or data that is not aligned", name);
    if (array_.strides.size() == shape().size()) return;
    if (!array_.strides.empty())
        throw BadArgument("{} has {} axes but {} strides", name, shape().size(), array_.strides.size());
    for (size_t axis = 0; axis < shape().size(); ++axis)
        array_.strides.push_back(static_cast<int64_t>(countOf(std::span(shape()).subspan(axis + 1))));
}

bool Argument::has(const Shape& pattern) const {
    return std::ranges::equal(shape(), pattern,
                              [](int64_t size, int64_t wanted) { return wanted == kAnySize || size == wanted; });
}

const Argument& Argument::require(const Shape& pattern) const {
    if (!has(pattern)) throw wrongShape(describe(pattern));
    return *this;
}

const Argument& Argument::requireWholeNumbers() const {
    if (array_.size() > 0 && (array_.type == Scalar::Bool || array_.type >= Scalar::Float16))
        throw BadArgument("{} must hold integers, not {}", name_, array_.type == Scalar::Bool ? "booleans" : "floats");
    return *this;
}

BadArgument Argument::wrongShape(const std::string& wanted) const {
    return {"{} has the shape {}, and must have {}", name_, describe(shape()), wanted};
}

Shape Argument::leading(const Shape& item) const {
    if (shape().size() < item.size() || !std::equal(item.rbegin(), item.rend(), shape().rbegin()))
        throw wrongShape("one that ends in " + describe(item));
    return {shape().begin(), shape().end() - std::ssize(item)};
}

Shape Argument::transformItem() const {
    const bool threeRows = shape().size() >= 2 && shape()[shape().size() - 2] == 3;
    return {threeRows && shape().back() == 4 ? 3 : 4, 4};
}

void Argument::joinShape(Shape& common, const Shape& item) const {
    Shape own = leading(item);
    const Shape before = common;
    common.insert(common.begin(), own.size() - min(own.size(), common.size()), 1);
    own.insert(own.begin(), common.size() - own.size(), 1);
    for (size_t axis = 0; axis < own.size(); ++axis) {
        if (common[axis] == 1) common[axis] = own[axis];
        if (own[axis] != 1 && own[axis] != common[axis])
            throw wrongShape("one that broadcasts against " + describe(before));
    }
}

const Argument& Argument::requireBroadcastsTo(const Shape& common, const Shape& item) const {
    Shape joined = common;
    joinShape(joined, item);
    if (joined != common) throw wrongShape("one that broadcasts to " + describe(common));
    return *this;
}

Argument Argument::broadcast(const Shape& common, size_t itemAxes) const {
    Array wider = array_;
    const size_t added = common.size() + itemAxes - shape().size();
    wider.shape.insert(wider.shape.begin(), added, 1);
    wider.strides.insert(wider.strides.begin(), added, 0);
    for (size_t axis = 0; axis < common.size(); ++axis) {
        if (std::exchange(wider.shape[axis], common[axis]) == 1) wider.strides[axis] = 0;
    }
    return {name_, std::move(wider)};
}

Argument Argument::withRowsReversed() const {
    Array reversed = array_;
    reversed.data = static_cast<char*>(array_.data) +
                    (shape()[0] - 1) * array_.strides[0] * static_cast<int64_t>(bytesOf(array_.type));
    reversed.strides[0] = -array_.strides[0];
    return {name_, std::move(reversed)};
}

ArrayReader Argument::reader(size_t itemAxes) const {
    ArrayReader result{array_.data, array_.type};
    for (size_t axis = shape().size() - itemAxes; axis-- > 0;) {
        const auto size = static_cast<uint32_t>(shape()[axis]);
        if (size == 1) continue;
        if (const uint32_t last = result.axes - 1;
            result.axes > 0 && array_.strides[axis] == result.strides[last] * result.sizes[last]) {
            result.sizes[last] *= size;
        } else {
            result.sizes[result.axes] = size;
            result.strides[result.axes++] = array_.strides[axis];
        }
    }
    return result;
}

bool Argument::isPacked() const {
    const ArrayReader layout = reader();
    return layout.axes == 0 || (layout.axes == 1 && layout.strides[0] == 1);
}

}  // namespace rayloom
