#include <cudaTypedefs.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <filesystem>
#include <string>

#include "rayloom/device/backends.h"
#include "rayloom/device/buffer.h"
#include "rayloom/device/staging.cuh"
#include "rayloom/util/process.h"

namespace rayloom {
namespace {

using cuda::check;
using cuda::Queue;

constexpr const char* kForked =
    "CUDA does not work in a child of fork() whose parent has used it: start the process with 'spawn'";

/// First called when CUDA has started.
bool isForkedFromCuda() {
    static const ProcessMark starter;
    return starter.isInherited();
}

/// Through the runtime, so that the library still loads where there is no driver. Null if there is none.
template <class Function> Function driverFunction(const char* name) {
    void* address = nullptr;
    cudaGetDriverEntryPointByVersion(name, &address, CUDART_VERSION, cudaEnableDefault);
    return reinterpret_cast<Function>(address);
}

/// Why CUDA does not start.
CpuFallback problemOf(cudaError_t status) {
    int version = 0;
    cudaDriverGetVersion(&version);
    std::error_code missing;
    const bool hasGpuOrDriver = version > 0 || std::filesystem::exists("/dev/nvidiactl", missing);
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (visible != nullptr && (*visible == 0 || *visible == '-')) return {"CUDA_VISIBLE_DEVICES hides every GPU"};
    if (status == cudaErrorInitializationError) return {format("CUDA does not start. Note that {}", kForked), true};
    if (status != cudaErrorInsufficientDriver) return {cudaGetErrorString(status), hasGpuOrDriver};
    const std::string found =
        version > 0 ? format(", only one for CUDA {}.{}", version / 1000, version % 1000 / 10) : "";
    return {"there is no NVIDIA driver for CUDA 13 (version 580 or later)" + found, hasGpuOrDriver};
}

/// Empty if the GPU can be used.
std::string lackOf(int gpu, const cudaDeviceProp& properties) {
    if (properties.major < 8)
        return format("has compute capability {}.{}, and 8.0 is needed", properties.major, properties.minor);
    if (properties.memoryPoolsSupported == 0)
        return "has no memory pools (a virtual GPU needs unified memory for them)";
    int mode = cudaComputeModeDefault;
    cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, gpu);
    return mode == cudaComputeModeProhibited ? "is in the compute mode 'prohibited'" : "";
}

bool isPageable(const void* memory) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, memory), "copying memory");
    return attributes.type == cudaMemoryTypeUnregistered;
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(const DeviceInfo& info) : Device(info) {
        const Queue current(*this);
        // A `Queue` does not tell if it fails, and the calls below would then go to another GPU.
        check(cudaSetDevice(info.gpu), "opening the GPU");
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
        if (isForkedFromCuda()) {
            std::ignore = staging_.release();
            return;
        }
        // The driver can crash over a pool that goes while a free is still queued, on whichever stream.
        const cuda::CurrentGpu current(info().gpu);
        cudaDeviceSynchronize();
        staging_.reset();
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
        if (isForkedFromCuda()) return;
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
        if (!staging_) staging_ = std::make_unique<cuda::Staging>();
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
        Stamp owner(event, [gpu = info().gpu](cudaEvent_t used) {
            const cuda::CurrentGpu itsGpu(gpu);
            cudaEventDestroy(used);
        });
        check(cudaEventRecord(event, stream_), "timing");
        return owner;
    }

    double millisecondsBetween(const Stamp& start, const Stamp& end) override {
        const Queue current(*this);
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
    std::unique_ptr<cuda::Staging> staging_;
};

}  // namespace

void cuda::check(cudaError_t status, const char* action) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or the next launch would report this error again.
    const std::string message = format("CUDA failed while {}: {}", action, cudaGetErrorString(status));
    if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
    throw Error(message);
}

// What is put back is the thread's context, or its having none: `cudaSetDevice` would make one on GPU 0, which is what
// `cudaGetDevice` gives for a thread with none.
cuda::CurrentGpu::CurrentGpu(int gpu) noexcept {
    static const auto getContext = driverFunction<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent");
    CUcontext hosts = nullptr;
    getContext(&hosts);
    if (int current = 0; hosts != nullptr && cudaGetDevice(&current) == cudaSuccess && current == gpu) return;
    // With no context, a thread is on GPU 0 as it is.
    if (cudaSetDevice(gpu) == cudaSuccess && (hosts != nullptr || gpu != 0)) hostsContext_ = hosts;
}

cuda::CurrentGpu::~CurrentGpu() {
    static const auto setContext = driverFunction<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent");
    if (hostsContext_) setContext(static_cast<CUcontext>(*hostsContext_));
}

Queue::Queue(Device& device)
    : current(isForkedFromCuda() ? throw Error(kForked) : device.info().gpu),
      stream(static_cast<cudaStream_t>(device.stream())),
      multiprocessors(static_cast<const CudaDevice&>(device).multiprocessors) {}

CudaSurvey surveyCuda() {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
        cudaGetLastError();
        return {.problem = problemOf(status)};
    }
    if (isForkedFromCuda()) return {.problem = {kForked, true}};
    CudaSurvey survey;
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        cudaDeviceProp properties{};
        const cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
        cudaGetLastError();
        const std::string lack = status == cudaSuccess ? lackOf(ordinal, properties)
                                                       : format("does not answer: {}", cudaGetErrorString(status));
        const std::string id = format("cuda:{}", ordinal);
        if (lack.empty()) {
            survey.devices.push_back({DeviceKind::Cuda, id, properties.name, properties.totalGlobalMem, ordinal});
        } else {
            survey.problem = {format("{} ({}) {}", id, properties.name, lack), true};
        }
    }
    return survey;
}

std::shared_ptr<Device> openCuda(const DeviceInfo& info) { return std::make_shared<CudaDevice>(info); }

}  // namespace rayloom
