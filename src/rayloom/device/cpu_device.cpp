#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

#include "rayloom/device/backends.h"
#include "rayloom/device/cpu_launch.h"
#include "rayloom/device/host_memory.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom {
namespace {

thread_local bool apart = false;

/// Calls `work(offset, bytes)` on pieces of a range, so that page faults are taken on every core.
template <class Work> void forEachPiece(size_t bytes, const Work& work) {
    constexpr size_t kPiece = size_t{1} << 19;
    if (bytes <= kHugePage) return bytes > 0 ? work(0, bytes) : void();
    tbb::parallel_for(size_t{0}, bytes, kPiece, [&](size_t offset) { work(offset, min(kPiece, bytes - offset)); });
}

constexpr int kDigitBits = 11;

/// One pass of a radix sort. TBB has only a comparison sort, which would take half of a BVH build.
void sortByDigit(SortArrays from, SortArrays to, uint32_t count, int shift, int bits) {
    const uint32_t parts = clamp<uint32_t>(count >> 15, 1, cpu::coreCount());
    const uint32_t partSize = divideUp(count, parts);
    std::vector<std::array<uint32_t, 1U << kDigitBits>> places(parts);
    const auto forEachKey = [&](const auto& visit) {
        tbb::parallel_for(0U, parts, [&](uint32_t part) {
            const uint32_t end = min(count, (part + 1) * partSize);
            for (uint32_t i = part * partSize; i < end; ++i)
                visit(i, places[part][from.keys[i] >> shift & ((1U << bits) - 1)]);
        });
    };
    forEachKey([](uint32_t, uint32_t& place) { ++place; });
    uint32_t total = 0;
    for (uint32_t digit = 0; digit < 1U << bits; ++digit) {
        for (auto& place : places) total += std::exchange(place[digit], total);
    }
    forEachKey([&](uint32_t i, uint32_t& place) {
        to.keys[place] = from.keys[i];
        to.values[place++] = from.values[i];
    });
}

class CpuDevice final : public Device {
public:
    CpuDevice() : Device(cpuInfo()) {}

    void* allocate(size_t bytes) override { return allocateOnHost(bytes); }
    void releaseAfter(void* memory, void* /*stream*/) noexcept override { std::free(memory); }

    void copy(void* to, const void* from, size_t bytes) override {
        forEachPiece(bytes, [&](size_t offset, size_t size) {
            std::memcpy(static_cast<char*>(to) + offset, static_cast<const char*>(from) + offset, size);
        });
    }

    void fill(void* memory, uint8_t byte, size_t bytes) override {
        forEachPiece(bytes,
                     [&](size_t offset, size_t size) { std::memset(static_cast<char*>(memory) + offset, byte, size); });
    }

    void synchronize() override {}

    SortArrays sort(SortArrays input, SortArrays spare, uint32_t count, int bits) override {
        const int digitBits = divideUp(bits, divideUp(bits, kDigitBits));
        for (int shift = 0; shift < bits; shift += digitBits) {
            sortByDigit(input, spare, count, shift, min(digitBits, bits - shift));
            std::swap(input, spare);
        }
        return input;
    }

    void exclusiveScan(std::span<uint32_t> values) override {
        const auto scanRange = [&](const tbb::blocked_range<size_t>& range, uint32_t sum, bool isFinal) {
            const auto part = values.subspan(range.begin(), range.size());
            if (!isFinal) return std::reduce(part.begin(), part.end(), sum);
            for (uint32_t& value : part) sum += std::exchange(value, sum);
            return sum;
        };
        tbb::parallel_scan(tbb::blocked_range<size_t>(0, values.size(), 1 << 16), 0U, scanRange, std::plus<>());
    }

private:
    using Time = std::chrono::steady_clock::time_point;

    Stamp stamp() override { return std::make_shared<Time>(std::chrono::steady_clock::now()); }

    double millisecondsBetween(const Stamp& start, const Stamp& end) override {
        return std::chrono::duration<double, std::milli>(*static_cast<Time*>(end.get()) -
                                                         *static_cast<Time*>(start.get()))
            .count();
    }
};

}  // namespace

bool cpu::hasAvx2() {
    static const bool supported = __builtin_cpu_supports("x86-64-v3") != 0;
    return supported;
}

uint32_t cpu::coreCount() { return tbb::this_task_arena::max_concurrency(); }

void cpu::forEachApart(uint32_t count, const std::function<void(uint32_t)>& work) {
    const auto run = [&](uint32_t i) {
        const ScopeExit restore([before = std::exchange(apart, true)] { apart = before; });
        work(i);
    };
    tbb::parallel_for(0U, count, run, tbb::simple_partitioner());
}

bool cpu::isApart() { return apart; }

DeviceInfo cpuInfo() {
    return {.kind = DeviceKind::Cpu,
            .id = "cpu",
            .name = format("{} threads, {}", cpu::coreCount(), cpu::hasAvx2() ? "AVX2" : "SSE4.2"),
            .memoryBytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))};
}

std::shared_ptr<Device> openCpu() { return std::make_shared<CpuDevice>(); }

}  // namespace rayloom
