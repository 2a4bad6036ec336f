#include "rayloom/python/call.h"

#include <nanobind/ndarray.h>

#include <algorithm>

#include "rayloom/device/cpu_fallback.h"
#include "rayloom/util/printable.h"

namespace rayloom::python {
namespace {

using Code = nb::dlpack::dtype_code;

/// In the order of `Scalar`.
constexpr std::array<std::pair<Code, uint8_t>, 13> kTypes{{{Code::Bool, 8},
                                                           {Code::Int, 8},
                                                           {Code::UInt, 8},
                                                           {Code::Int, 16},
                                                           {Code::UInt, 16},
                                                           {Code::Int, 32},
                                                           {Code::UInt, 32},
                                                           {Code::Int, 64},
                                                           {Code::UInt, 64},
                                                           {Code::Float, 16},
                                                           {Code::Bfloat, 16},
                                                           {Code::Float, 32},
                                                           {Code::Float, 64}}};

/// From `rayloom._arrays`. They are never let go, since Python may be gone by then.
struct Helpers {
    nb::handle exportArray, numpy;
};

const Helpers& helpers() {
    // No guarded static: importing can let another thread take the GIL, and wait for the guard with it.
    static Helpers known;
    if (!known.numpy) {
        const nb::module_ module = nb::module_::import_("rayloom._arrays");
        known = {nb::object(module.attr("export")).release(), nb::object(module.attr("NUMPY")).release()};
    }
    return known;
}

int gpuOf(const char* name, const nb::ndarray<nb::ro>& array) {
    const int kind = array.device_type();
    if (kind == nb::device::cpu::value || kind == nb::device::cuda_host::value) return kHost;
    if (kind == nb::device::cuda::value || kind == nb::device::cuda_managed::value) return array.device_id();
    throw BadArgument("{} is neither on the host nor on a CUDA device", name);
}

}  // namespace

PythonScene::~PythonScene() {
    // OpenUSD lets go of the GIL and takes it again as it closes a stage.
    const WithoutGil released;
    const Scene last = std::move(scene);
}

bool PythonScene::isHalfCopied() {
    if (std::exchange(process_, {}).isInherited()) isHalfCopied_ = !std::unique_lock(mutex, std::try_to_lock);
    return isHalfCopied_;
}

nb::any Result::get() {
    if (adopted_) return nb::borrow<nb::any>(adopted_);
    const NativeFrame frame;
    // The stream must outlast the memory, which is freed on it.
    struct Owner {
        nb::object stream;
        std::shared_ptr<void> memory;
    };
    const nb::capsule owner(new Owner{stream_, array_.owner},
                            [](void* held) noexcept { delete static_cast<Owner*>(held); });
    const std::vector<size_t> shape(array_.shape.begin(), array_.shape.end());
    const auto [code, bits] = kTypes.at(static_cast<size_t>(array_.type));
    const bool onHost = array_.gpu == kHost;
    const nb::ndarray<nb::array_api> array(
        array_.data, shape.size(), shape.data(), owner, nullptr, {static_cast<uint8_t>(code), bits, 1},
        onHost ? int{nb::device::cpu::value} : int{nb::device::cuda::value}, onHost ? 0 : array_.gpu);
    adopted_ =
        (library_ ? nb::handle(library_) : helpers().numpy).attr("adopt")(nb::cast(array, nb::rv_policy::reference));
    return get();
}

Array Call::take(const char* name, nb::handle value) {
    if (PyFloat_CheckExact(value.ptr())) return PyFloat_AS_DOUBLE(value.ptr());
    const nb::object exported = held_.emplace_back(helpers().exportArray(name, value));
    const nb::object library = exported[1];
    nb::ndarray<nb::ro> source;
    if (!nb::try_cast(nb::object(exported[0]), source, false)) throw BadArgument("{} cannot be read as an array", name);
    const auto* type =
        std::ranges::find(kTypes, std::pair(static_cast<Code>(source.dtype().code), source.dtype().bits));
    if (type == kTypes.end() || source.dtype().lanes != 1)
        throw BadArgument("{} must hold real numbers of a usual type", name);

    Array array;
    array.data = const_cast<void*>(source.data());
    array.type = static_cast<Scalar>(type - kTypes.begin());
    array.shape.assign(source.shape_ptr(), source.shape_ptr() + source.ndim());
    array.strides.assign(source.stride_ptr(), source.stride_ptr() + source.ndim());
    array.gpu = gpuOf(name, source);
    array.owner = std::make_shared<nb::ndarray<nb::ro>>(std::move(source));
    join(library, array.gpu);
    return array;
}

void Call::answerIn(nb::handle library) {
    join(library, scene_->scene.device().gpu);
    library_ = nb::borrow(library);
}

void Call::join(nb::handle library, int gpu) {
    // An array on another GPU is refused later.
    const bool onDevice = gpu != kHost && gpu == scene_->scene.device().gpu;
    if (streams_.empty() && (onDevice || !library_ || library_.is(helpers().numpy))) library_ = nb::borrow(library);
    if (!onDevice || streamLibrary_.is(library)) return;
    streamLibrary_ = nb::borrow(library);
    const nb::object stream = library.attr("stream")(gpu);
    waits_ = waits_ || !streams_.empty() || stream.is_none();
    held_.push_back(stream);
    stream_ = stream;
    streams_.push_back(stream.is_none() ? nullptr : PyLong_AsVoidPtr(nb::object(stream[0]).ptr()));
}

void Call::runPlain(const std::function<void()>& work) {
    if (scene_->isHalfCopied())
        throw Error("another thread was using the scene at fork(): make a new one in this process");
    // Swapping touches no count of references, and so needs no GIL.
    nb::object other = stream_;
    std::vector<std::string> warnings;
    {
        const WithoutGil released;
        std::unique_lock lock(scene_->mutex, std::try_to_lock);
        // Another thread's turn may be long.
        while (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) checkSignals();
        // Each stream follows the one before, so the last follows them all.
        for (void* stream : streams_) scene_->scene.setStream(stream);
        if (!streams_.empty()) std::swap(other, scene_->stream);
        work();
        if (waits_) scene_->scene.synchronize();
        warnings = scene_->takeWarnings();
    }
    warn(warnings);
}

nb::str decode(const std::string& text) {
    const std::string shown = printable(text);
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(shown.data(), std::ssize(shown), "replace"));
}

std::string fallbackWarningOf(const std::string& requested, const DeviceInfo& opened) {
    const std::optional<CpuFallback> fallback = cpuFallbackOf(requested, opened);
    return fallback && fallback->isUnexpected ? fallback->message() : "";
}

void warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) nb::module_::import_("rayloom._errors").attr("warn")(decode(warning));
}

}  // namespace rayloom::python
