#include "rayloom/api/inputs.h"

#include <algorithm>

#include "rayloom/device/launch.h"

namespace rayloom {
namespace {

void convert(Device& device, const Argument& argument, Scalar type, void* target) {
    const auto into = [&]<class T>(T* values) {
        launch(device, "api/convert", argument.array().size(), ConvertArray<T>{argument.reader(), values});
    };
    if (type == Scalar::Float32) return into(static_cast<float*>(target));
    if (type == Scalar::Float64) return into(static_cast<double*>(target));
    into(static_cast<uint32_t*>(target));
}

bool hasBitsOf(const Argument& argument, Scalar type) {
    return argument.array().type == type || (argument.array().type == Scalar::Int32 && type == Scalar::UInt32);
}

}  // namespace

Device& Inputs::sideOf(const Argument& argument) const {
    const int gpu = argument.array().gpu;
    if (gpu == device_->info().gpu) return *device_;
    if (gpu == kHost) return *hostDevice();
    throw BadArgument("{} is on cuda:{}, but the scene is on {}", argument.name(), gpu, device_->info().id);
}

bool Inputs::isUsable(const Argument& argument, Scalar type) const {
    return &sideOf(argument) == device_ && hasBitsOf(argument, type);
}

const void* Inputs::packed(const Argument& argument, Scalar type) {
    if (isUsable(argument, type) && argument.isPacked()) return argument.array().data;
    void* const target = copies_.emplace_back(*device_, argument.array().size() * bytesOf(type)).data();
    copy(argument, type, *device_, target);
    return target;
}

void Inputs::copy(const Argument& argument, Scalar type, Device& side, void* target) const {
    Device& source = sideOf(argument);
    const size_t bytes = argument.array().size() * bytesOf(type);
    const bool crosses = source.isCuda() != side.isCuda();
    if (hasBitsOf(argument, type) && argument.isPacked()) {
        (crosses ? *device_ : source).copy(target, argument.array().data, bytes);
        // The caller's memory may be pinned, and then the copy is only queued.
        if (crosses) device_->synchronize();
        return;
    }
    if (!crosses) return convert(source, argument, type, target);
    const Buffer<std::byte> converted(source, bytes);
    convert(source, argument, type, converted.data());
    device_->copy(target, converted.data(), bytes);
}

std::vector<uint32_t> Inputs::indices(const Argument& argument, size_t end, const char* what) {
    std::vector<uint32_t> values = onHost<uint32_t>(argument.requireWholeNumbers());
    const auto bad = std::ranges::find_if(values, [&](uint32_t index) { return index >= end; });
    if (bad == values.end()) return values;
    const size_t place = bad - values.begin();
    throw BadArgument("{} has the index {} in row {}, but there are {} {}", argument.name(),
                      static_cast<int64_t>(clamp(onHost<double>(argument)[place], -0x1p62, 0x1p62)),
                      place / (argument.shape().empty() ? 1 : values.size() / argument.shape().front()), end, what);
}

Column<uint32_t> Inputs::indexColumn(const Argument& argument, const Shape& shape, uint32_t end, const char* what) {
    const Column<uint32_t> values = column<uint32_t>(argument.requireWholeNumbers(), shape);
    if (argument.array().gpu != kHost) {
        const auto firstBad = Buffer<uint32_t>::filled(*device_, 1, 0xff);
        launch(*device_, "api/convert", countOf(shape), FindOutOfRange{values, end, firstBad.data()});
        if (firstBad.download().front() == kNone) return values;
    }
    indices(argument, end, what);
    return values;
}

const Affine* Inputs::transformsFor(const Argument& argument, const Shape& shape, Vec3 zero) {
    const std::span<const AffineD> exact = transformsOnDevice(argument, zero);
    Array all(exact.data(), exact.size(), device_->info().gpu);
    all.shape = argument.leadingOfTransforms();
    all.shape.insert(all.shape.end(), {3, 4});
    return onDevice<Affine>(Argument(argument.name(), all).broadcast(shape, 2)).data();
}

Buffer<AffineD> Inputs::readTransforms(const Argument& argument, Vec3 zero) const {
    Device& side = sideOf(argument);
    const size_t axes = argument.leadingOfTransforms().size();
    const Array& array = argument.array();
    Buffer<AffineD> transforms(side, countOf(std::span(array.shape).first(axes)));
    const auto firstBad = Buffer<uint32_t>::filled(side, 1, 0xff);
    launch(side, "api/convert", transforms.size(),
           ReadTransforms{argument.reader(2), array.strides[axes], array.strides[axes + 1], array.shape[axes] == 4,
                          zero, transforms.data(), firstBad.data()});
    if (const uint32_t bad = firstBad.download().front(); bad != kNone) {
        throw BadArgument("{}{} must be finite, with (0, 0, 0, 1) as the last row; transpose a matrix for row vectors",
                          axes > 0 ? format("matrix {} of ", bad) : "", argument.name());
    }
    return transforms;
}

AffineD Inputs::transform(const Argument& argument) {
    if (!argument.leadingOfTransforms().empty()) throw argument.wrongShape("(4, 4)");
    return transformsOnHost(argument).front();
}

std::vector<AffineD> Inputs::transformsOnHost(const Argument& argument) { return readTransforms(argument).download(); }

std::span<const AffineD> Inputs::transformsOnDevice(const Argument& argument, Vec3 zero) {
    Buffer<AffineD> transforms = readTransforms(argument, zero);
    if (&sideOf(argument) != device_) transforms = Buffer<AffineD>(*device_, transforms.span());
    return transforms_.emplace_back(std::move(transforms)).span();
}

}  // namespace rayloom
