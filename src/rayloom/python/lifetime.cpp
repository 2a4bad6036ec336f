#include "rayloom/python/lifetime.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "rayloom/util/error.h"

namespace rayloom::python {
namespace {

namespace nb = nanobind;

/// The one that handles signals, and ends the interpreter.
std::atomic<unsigned long> mainThread = 0;
std::atomic<bool> hasRunExitHandlers = false, isExiting = false;
/// The other threads that have a `NativeFrame`, and are not asleep.
std::atomic<int> threadsAtWork = 0;
thread_local int frameDepth = 0;

bool isMainThread() { return PyThread_get_thread_ident() == mainThread; }

/// Called without the GIL, and with no lock.
[[noreturn]] void sleepUntilTheEnd() {
    --threadsAtWork;
    while (true) pause();
}

/// A thread in one long step, such as reading a stage, must not see the libraries destroyed beneath it.
void skipDestructorsIfAtWork(int status, void* /*argument*/) {
    if (threadsAtWork == 0) return;
    std::fflush(nullptr);
    std::_Exit(status);
}

void stopOtherThreads(void* /*capsule*/) noexcept {
    using namespace std::chrono_literals;
    // `atexit` has only been cleared, as it is in a child of `multiprocessing`.
    if (!hasRunExitHandlers) return;
    mainThread = PyThread_get_thread_ident();
    isExiting = true;
    const WithoutGil released;
    const auto deadline = std::chrono::steady_clock::now() + 1s;
    while (threadsAtWork > 0 && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(1ms);
    if (threadsAtWork > 0) on_exit(skipDestructorsIfAtWork, nullptr);
}

}  // namespace

void watchForExit() {
    mainThread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    pthread_atfork(nullptr, nullptr, [] {
        mainThread = PyThread_get_thread_ident();
        threadsAtWork = 0;
    });
    // Other handlers may still wait for threads. Arguments are let go only when all have run.
    nb::module_::import_("atexit").attr("register")(nb::cpp_function([](nb::handle) { hasRunExitHandlers = true; }),
                                                    nb::capsule(&isExiting, stopOtherThreads));
}

NativeFrame::NativeFrame() {
    if (frameDepth++ > 0 || isMainThread()) return;
    ++threadsAtWork;
    if (!isExiting) return;
    PyEval_SaveThread();
    sleepUntilTheEnd();
}

NativeFrame::~NativeFrame() {
    if (--frameDepth == 0 && !isMainThread()) --threadsAtWork;
}

WithoutGil::~WithoutGil() {
    if (isExiting && !isMainThread()) sleepUntilTheEnd();
    PyEval_RestoreThread(state_);
}

void checkSignals() {
    if (isMainThread()) {
        const nb::gil_scoped_acquire acquired;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    } else if (isExiting) {
        throw Error("Python is exiting");
    }
}

}  // namespace rayloom::python
