#pragma once

#include "rayloom/device/buffer.h"
#include "rayloom/render/queues.h"

namespace rayloom {

template <class Queue> struct QueueStorage {
    QueueStorage(Device& device, size_t capacity) : rays(device, capacity), payloads(device, capacity) {}

    Queue countedBy(RayCounter* counter, size_t first = 0) const {
        return {rays.data() + first, payloads.data() + first, counter};
    }

    Buffer<Ray> rays;
    Buffer<typename Queue::Payload> payloads;
};

}  // namespace rayloom
