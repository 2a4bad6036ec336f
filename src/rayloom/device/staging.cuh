#pragma once

#include <array>

#include "rayloom/device/cuda_launch.cuh"

namespace rayloom::cuda {

/// Copies between a GPU and ordinary host memory. CUDA does that on one core, at a fifth of what the bus carries. Here
/// all cores fill or empty one pinned buffer while the other is on the bus.
class Staging {
public:
    /// Smaller copies are left to CUDA.
    static constexpr size_t kLeastBytes = size_t{3} << 20;

    Staging() {
        for (Slot& slot : slots_) {
            void* memory = nullptr;
            check(cudaMallocHost(&memory, kPartBytes), "allocating pinned memory");
            slot.memory = {memory, cudaFreeHost};
            cudaEvent_t event = nullptr;
            check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), kAction);
            slot.crossed = {event, cudaEventDestroy};
        }
    }

    void upload(char* to, const char* from, size_t bytes, cudaStream_t stream) {
        for (size_t done = 0; done < bytes; done += kPartBytes) {
            const Slot& slot = slotAt(done);
            slot.wait();
            hostDevice()->copy(slot.memory.get(), from + done, partAt(done, bytes));
            slot.queue(to + done, slot.memory.get(), partAt(done, bytes), stream);
        }
    }

    void download(char* to, const char* from, size_t bytes, cudaStream_t stream) {
        const auto request = [&](size_t first) {
            const Slot& slot = slotAt(first);
            if (first < bytes) slot.queue(slot.memory.get(), from + first, partAt(first, bytes), stream);
        };
        request(0);
        // Takes the page faults of new memory on all cores, while the GPU may still be at work.
        hostDevice()->fill(to, 0, bytes);
        for (size_t done = 0; done < bytes; done += kPartBytes) {
            request(done + kPartBytes);
            slotAt(done).wait();
            hostDevice()->copy(to + done, slotAt(done).memory.get(), partAt(done, bytes));
        }
    }

private:
    static constexpr size_t kPartBytes = size_t{8} << 20;
    static constexpr const char* kAction = "copying memory";

    struct Slot {
        std::shared_ptr<void> memory;
        std::shared_ptr<CUevent_st> crossed;

        void queue(void* to, const void* from, size_t bytes, cudaStream_t stream) const {
            check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), kAction);
            check(cudaEventRecord(crossed.get(), stream), kAction);
        }
        void wait() const { check(cudaEventSynchronize(crossed.get()), kAction); }
    };

    static size_t partAt(size_t first, size_t bytes) { return min(kPartBytes, bytes - first); }
    const Slot& slotAt(size_t first) const { return slots_[first / kPartBytes % slots_.size()]; }

    std::array<Slot, 2> slots_;
};

}  // namespace rayloom::cuda
