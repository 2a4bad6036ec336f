#include "rayloom/device/device.h"

#include <utility>

#include "rayloom/device/backends.h"
#include "rayloom/device/cpu_launch.h"

namespace rayloom {

#if !RAYLOOM_CUDA
CudaSurvey surveyCuda() { return {.problem = {"this build of Rayloom has no CUDA support"}}; }
std::shared_ptr<Device> openCuda(const DeviceInfo& /*info*/) { throw Error(surveyCuda().problem.reason); }
#endif

namespace {

/// The first that opens: another process may have one to itself, or all of its memory. Null if none does.
std::shared_ptr<Device> openAnyGpu(CpuFallback& problem) {
    const CudaSurvey survey = surveyCuda();
    problem = survey.problem;
    for (const DeviceInfo& info : survey.devices) {
        try {
            return openCuda(info);
        } catch (const Error& error) {
            problem = {format("{}: {}", info.id, error.what()), true};
        }
    }
    return nullptr;
}

}  // namespace

void Device::recordSpan(NamedSpan span) {
    constexpr size_t kMostPending = 4096;
    if (cpu::isApart()) span.share /= cpu::coreCount();
    const std::scoped_lock lock(spansMutex_);
    spans_.push_back(std::move(span));
    if (spans_.size() >= kMostPending) totalSpans();
}

void Device::totalSpans() {
    for (const NamedSpan& span : std::exchange(spans_, {}))
        profile_[span.name] += span.share * millisecondsBetween(span.start, span.end);
}

std::map<std::string, double> Device::takeProfile() {
    totalSpans();
    return std::exchange(profile_, {});
}

std::vector<DeviceInfo> listDevices() {
    std::vector<DeviceInfo> devices = surveyCuda().devices;
    devices.push_back(cpuInfo());
    return devices;
}

const std::shared_ptr<Device>& hostDevice() {
    static const std::shared_ptr<Device> device = openDevice("cpu");
    return device;
}

std::shared_ptr<Device> openDevice(std::string_view id) {
    if (id == "cpu") return openCpu();
    if (id == "auto") {
        CpuFallback problem;
        const std::shared_ptr<Device> gpu = openAnyGpu(problem);
        return gpu ? gpu : openCpu();
    }
    if (id != "cuda" && !id.starts_with("cuda:")) throw Error("unknown device '{}': use auto, cpu, cuda or cuda:N", id);
    const CudaSurvey survey = surveyCuda();
    for (const DeviceInfo& info : survey.devices) {
        if (id == "cuda" || id == info.id) return openCuda(info);
    }
    const std::string& reason = survey.problem.reason;
    throw Error("device '{}' is not available: {}", id,
                reason.empty() ? "there is no such GPU ('rayloom devices' lists them)" : reason);
}

std::optional<CpuFallback> cpuFallbackOf(std::string_view requested, const DeviceInfo& opened) {
    if (requested != "auto" || opened.kind != DeviceKind::Cpu) return {};
    CpuFallback problem;
    return openAnyGpu(problem) ? CpuFallback{"the GPU was busy", true} : problem;
}

}  // namespace rayloom
