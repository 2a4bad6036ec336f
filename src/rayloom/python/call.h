// How a call from Python reaches a scene: its arrays, their stream, the GIL, and its results.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>

#include "rayloom/python/lifetime.h"
#include "rayloom/rayloom.h"
#include "rayloom/util/process.h"

namespace rayloom::python {

namespace nb = nanobind;

struct PythonScene {
    explicit PythonScene(Scene shared) : scene(std::move(shared)) {}
    virtual ~PythonScene();

    /// An empty name is the default camera.
    virtual Camera camera(const std::string& /*name*/, uint32_t /*width*/, uint32_t /*height*/) {
        throw BadArgument("cameras must be a pose: only a scene from USD has cameras of its own");
    }
    virtual std::vector<std::string> takeWarnings() { return {}; }

    /// Whether this is a child of `fork`, and a thread that only the parent has was at work on the scene. Needs the
    /// GIL.
    bool isHalfCopied();

    /// Whatever keeps the scene's stream alive. It comes first, so as to go last.
    nb::object stream;
    Scene scene;
    /// Taken only without the GIL.
    std::timed_mutex mutex;

private:
    ProcessMark process_;
    bool isHalfCopied_ = false;
};

/// An array of a call, which is handed to its library when first asked for.
class Result {
public:
    Result() = default;
    Result(Array array, nb::object library, nb::object stream)
        : stream_(std::move(stream)), library_(std::move(library)), array_(std::move(array)) {}

    nb::any get();

private:
    nb::object stream_, library_;
    Array array_;
    nb::object adopted_;
};

class Call {
public:
    explicit Call(PythonScene& scene) : scene_(&scene) {}

    /// Takes anything that NumPy or DLPack can. It is valid while the call lasts.
    Array take(const char* name, nb::handle value);
    std::optional<Array> takeIfGiven(const char* name, nb::handle value) {
        return value.is_none() ? std::nullopt : std::optional(take(name, value));
    }
    /// Results go to this library, and not to that of the arguments.
    void answerIn(nb::handle library);

    /// Calls `work(scene)` without the GIL, and in the order of the arrays' streams.
    template <class Work> auto run(const Work& work) {
        std::optional<decltype(work(scene_->scene))> result;
        runPlain([&] { result.emplace(work(scene_->scene)); });
        return *std::move(result);
    }
    template <class Work>
        requires std::is_void_v<std::invoke_result_t<Work, Scene&>>
    void run(const Work& work) {
        runPlain([&] { work(scene_->scene); });
    }

    Result result(Array array) const { return {std::move(array), library_, stream_}; }

private:
    void join(nb::handle library, int gpu);
    void runPlain(const std::function<void()>& work);

    NativeFrame frame_;
    PythonScene* scene_;
    std::vector<nb::object> held_;
    /// That of the first array on a GPU, or else of the first that is not NumPy's.
    nb::object library_;
    nb::object streamLibrary_, stream_;
    std::vector<void*> streams_;
    bool waits_ = false;
};

/// For text that may not be UTF-8, as a file's name, or may have control characters.
nb::str decode(const std::string& text);
void warn(const std::vector<std::string>& warnings);
/// What to warn of, if "auto" has passed over a GPU, or else nothing.
std::string fallbackWarningOf(const std::string& requested, const DeviceInfo& opened);

}  // namespace rayloom::python
