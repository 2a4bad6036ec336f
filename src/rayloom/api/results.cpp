#include "rayloom/api/results.h"

namespace rayloom {

Array shaped(Scalar type, Shape shape, int64_t channels) {
    Array array;
    array.type = type;
    array.shape = std::move(shape);
    if (channels > 0) array.shape.push_back(channels);
    return array;
}

void allocate(const std::shared_ptr<Device>& device, std::span<Array* const> arrays) {
    // What DLPack asks for.
    constexpr size_t kAlignment = 256;
    const auto roomFor = [](const Array* array) {
        return divideUp(max<size_t>(array->bytes(), 1), kAlignment) * kAlignment;
    };
    size_t total = 0;
    for (const Array* array : arrays) total += roomFor(array);
    if (total == 0) return;
    const std::shared_ptr<void> owner(device->allocate(total), [device, stream = device->stream()](void* memory) {
        device->releaseAfter(memory, stream);
    });
    auto* next = static_cast<char*>(owner.get());
    for (Array* array : arrays) {
        array->data = next;
        array->gpu = device->info().gpu;
        array->owner = owner;
        next += roomFor(array);
    }
}

void moveToHost(Device& device, std::span<Array* const> arrays) {
    if (arrays.empty() || arrays.front()->gpu == kHost) return;
    const Array first = *arrays.front();
    const size_t bytes =
        static_cast<char*>(arrays.back()->data) - static_cast<char*>(first.data) + arrays.back()->bytes();
    allocate(hostDevice(), arrays);
    device.copy(arrays.front()->data, first.data, bytes);
}

}  // namespace rayloom
