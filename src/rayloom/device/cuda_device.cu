#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <optional>
#include <string>

#include "rayloom/device/backends.h"
#include "rayloom/device/buffer.h"
#include "rayloom/device/staging.cuh"

namespace rayloom {
namespace {

using cuda::check;
using cuda::Queue;

bool isPageable(const void* memory) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory), "copying memory");
    return attributes.type == cudaMemoryTypeUnregistered;
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const DeviceInfo& info) : Device(info) {
        const Queue current(*this);
        check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, info.gpu), "opening the GPU");
        check(cudaStreamCreateWithFlags(&ownStream_, cudaStreamNonBlocking), "opening the GPU");
        check(cudaEventCreateWithFlags(&handover_, cudaEventDisableTiming), "opening the GPU");
        stream_ = ownStream_;
        // A pool of our own keeps scratch memory between builds without changing the host's pool.
        cudaMemPoolProps properties{};
        properties.allocType = cudaMemAllocationTypePinned;
        properties.location = {.type = cudaMemLocationTypeDevice, .id = info.gpu};
        check(cudaMemPoolCreate(&pool_, &properties), "opening the GPU");
        uint64_t keepBytes = info.memoryBytes / 2;
        check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keepBytes), "opening the GPU");
    }

    ~CudaDevice() override {
        // The driver can crash over a pool that goes while a free is still queued, on whichever stream.
        const cuda::CurrentGpu current(info().gpu);
        cudaDeviceSynchronize();
        cudaMemPoolDestroy(pool_);
        cudaEventDestroy(handover_);
        cudaStreamDestroy(ownStream_);
    }

    void* allocate(size_t bytes) override {
        void* memory = nullptr;
        const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, Queue(*this).stream);
        if (status != cudaSuccess) check(status, ("allocating " + std::to_string(bytes >> 20) + " MiB").c_str());
        return memory;
    }

    void releaseAfter(void* memory, void* stream) noexcept override {
        const cuda::CurrentGpu current(info().gpu);
        cudaFreeAsync(memory, static_cast<cudaStream_t>(stream));
    }

    // With pageable memory on either side, CUDA has finished with that memory when the call returns.
    void copy(void* to, const void* from, size_t bytes) override {
        if (bytes == 0) return;
        const Queue queue(*this);
        const bool isLarge = bytes >= cuda::Staging::kLeastBytes;
        const bool downloads = isLarge && isPageable(to);
        if (downloads == (isLarge && isPageable(from)))
            return check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue.stream), "copying memory");
        if (!staging_) staging_.emplace();
        std::invoke(downloads ? &cuda::Staging::download : &cuda::Staging::upload, *staging_, static_cast<char*>(to),
                    static_cast<const char*>(from), bytes, queue.stream);
    }

    void fill(void* memory, uint8_t byte, size_t bytes) override {
        if (bytes > 0) check(cudaMemsetAsync(memory, byte, bytes, Queue(*this).stream), "filling memory");
    }

    void synchronize() override { check(cudaStreamSynchronize(Queue(*this).stream), "running kernels"); }

    void* stream() const override { return stream_; }

    void useStream(void* stream) override {
        if (stream == stream_) return;
        const Queue current(*this);
        check(cudaEventRecord(handover_, stream_), "changing streams");
        check(cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), handover_), "changing streams");
        stream_ = static_cast<cudaStream_t>(stream);
    }

    SortArrays sort(SortArrays input, SortArrays spare, uint32_t count, int bits) override {
        cub::DoubleBuffer<uint64_t> keys(input.keys, spare.keys);
        cub::DoubleBuffer<uint32_t> values(input.values, spare.values);
        withScratch("sorting", [&](void* scratch, size_t& bytes) {
            return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, count, 0, bits, stream_);
        });
        return {keys.Current(), values.Current()};
    }

    void exclusiveScan(std::span<uint32_t> values) override {
        withScratch("scanning", [&](void* scratch, size_t& bytes) {
            return cub::DeviceScan::ExclusiveSum(scratch, bytes, values.data(), static_cast<uint32_t>(values.size()),
                                                 stream_);
        });
    }

    int multiprocessors = 0;

private:
    /// CUB is called twice: once to size its scratch memory, once to run.
    template <class Algorithm> void withScratch(const char* action, const Algorithm& algorithm) {
        const Queue current(*this);
        size_t bytes = 0;
        check(algorithm(nullptr, bytes), action);
        const Buffer<std::byte> scratch(*this, bytes);
        check(algorithm(scratch.data(), bytes), action);
    }

    Stamp stamp() override {
        const Queue current(*this);
        cudaEvent_t event = nullptr;
        check(cudaEventCreate(&event), "timing");
        Stamp owner(event, cudaEventDestroy);
        check(cudaEventRecord(event, stream_), "timing");
        return owner;
    }

    double millisecondsBetween(const Stamp& start, const Stamp& end) override {
        float milliseconds = 0;
        check(cudaEventSynchronize(static_cast<cudaEvent_t>(end.get())), "running kernels");
        check(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(start.get()),
                                   static_cast<cudaEvent_t>(end.get())),
              "timing");
        return milliseconds;
    }

    cudaStream_t ownStream_ = nullptr;
    cudaStream_t stream_ = nullptr;
    cudaEvent_t handover_ = nullptr;
    cudaMemPool_t pool_ = nullptr;
    std::optional<cuda::Staging> staging_;
};

}  // namespace

void cuda::check(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or the next launch would report this error again.
    const std::string message = format("CUDA failed while {}: {}", action, cudaGetErrorString(status));
    if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
    throw Error(message);
}

cuda::CurrentGpu::CurrentGpu(int gpu) noexcept {
    if (int current = 0; cudaGetDevice(&current) == cudaSuccess && current != gpu && cudaSetDevice(gpu) == cudaSuccess)
        hostsGpu_ = current;
}

cuda::CurrentGpu::~CurrentGpu() {
    if (hostsGpu_ >= 0) cudaSetDevice(hostsGpu_);
}

Queue::Queue(Device& device)
    : current(device.info().gpu),
      stream(static_cast<cudaStream_t>(device.stream())),
      multiprocessors(static_cast<const CudaDevice&>(device).multiprocessors) {}

CudaSurvey surveyCuda() {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        cudaGetLastError();
        return {.problem = status == cudaErrorInsufficientDriver
                               ? "there is no NVIDIA driver for CUDA 13 (version 580 or later)"
                               : cudaGetErrorString(status)};
    }
    CudaSurvey survey{.problem = "no GPU has compute capability 8.0 or later"};
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        cudaDeviceProp properties{};
        check(cudaGetDeviceProperties(&properties, ordinal), "listing the GPUs");
        if (properties.major < 8) continue;
        survey.devices.push_back(
            {DeviceKind::Cuda, "cuda:" + std::to_string(ordinal), properties.name, properties.totalGlobalMem, ordinal});
    }
    return survey;
}

std::shared_ptr<Device> openCuda(const DeviceInfo& info) { return std::make_shared<CudaDevice>(info); }

}  // namespace rayloom
