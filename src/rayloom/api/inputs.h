#pragma once

#include "rayloom/api/argument.h"
#include "rayloom/api/results.h"
#include "rayloom/device/buffer.h"
#include "rayloom/math/strided.h"

namespace rayloom {

/// Brings a call's arrays to where they are needed, in the type that is needed. What it gives on the device is the
/// caller's own memory if that will do, and else lasts for the work that is queued while this object lives.
class Inputs {
public:
    explicit Inputs(Device& device) : device_(&device) {}

    /// `T` is made of floats, doubles or `uint32_t`.
    template <class T> std::vector<T> onHost(const Argument& argument) {
        std::vector<T> values(countAs<T>(argument));
        copy(argument, Element<T>::type(), *hostDevice(), values.data());
        return values;
    }

    template <class T> std::span<const T> onDevice(const Argument& argument) {
        return {static_cast<const T*>(packed(argument, Element<T>::type())), countAs<T>(argument)};
    }

    /// One value for each index of `shape`, which the argument broadcasts to.
    template <class T> Column<T> column(const Argument& argument, const Shape& shape) {
        if (countAs<T>(argument) == 1 && argument.array().gpu == kHost) return {{}, onHost<T>(argument).front()};
        const size_t itemAxes = Element<T>::shape().size();
        const Argument wide = argument.broadcast(shape, itemAxes);
        const ArrayReader rows = wide.reader(itemAxes);
        if (!isUsable(wide, Element<T>::type()) || rows.axes > 1 || (itemAxes > 0 && wide.array().strides.back() != 1))
            return {{onDevice<T>(wide).data()}};
        return {{static_cast<const T*>(rows.data), rows.strides[0] * static_cast<int64_t>(bytesOf(rows.type))}};
    }

    /// Checked to be whole numbers below `end`, which count `what`.
    std::vector<uint32_t> indices(const Argument& argument, size_t end, const char* what);

    /// The same as a `column`. Checking those on a GPU waits for it.
    Column<uint32_t> indexColumn(const Argument& argument, const Shape& shape, uint32_t end, const char* what);

    // Checked to be finite and affine, which waits for the device.
    AffineD transform(const Argument& argument);
    std::vector<AffineD> transformsOnHost(const Argument& argument);
    std::span<const AffineD> transformsOnDevice(const Argument& argument, Vec3 zero = {});
    /// Relative to `zero` and then rounded, with one for each index of `shape`.
    const Affine* transformsFor(const Argument& argument, const Shape& shape, Vec3 zero = {});

private:
    template <class T> static size_t countAs(const Argument& argument) {
        return argument.array().size() * bytesOf(Element<T>::type()) / sizeof(T);
    }

    Device& sideOf(const Argument& argument) const;
    bool isUsable(const Argument& argument, Scalar type) const;
    const void* packed(const Argument& argument, Scalar type);
    void copy(const Argument& argument, Scalar type, Device& side, void* target) const;
    Buffer<AffineD> readTransforms(const Argument& argument, Vec3 zero = {}) const;

    Device* device_;
    std::vector<Buffer<std::byte>> copies_;
    std::vector<Buffer<AffineD>> transforms_;
};

}  // namespace rayloom
