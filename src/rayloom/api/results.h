// Memory for the arrays that a call gives back.
#pragma once

#include "rayloom/api/array.h"
#include "rayloom/device/device.h"

namespace rayloom {

/// With no memory yet. It has a last axis of `channels`, unless that is 0.
Array shaped(Scalar type, Shape shape, int64_t channels = 0);

/// In one piece, since each allocation costs a small query a tenth of its time. The last owner frees it, after the work
/// on the stream that it was made on.
void allocate(const std::shared_ptr<Device>& device, std::span<Array* const> arrays);

/// Waits for arrays that were allocated together, and replaces them by copies.
void moveToHost(Device& device, std::span<Array* const> arrays);

}  // namespace rayloom
