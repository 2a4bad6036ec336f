#include "rayloom/python/lifetime.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "rayloom/util/error.h"

namespace rayloom::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The one that handles signals, and ends the interpreter.
std::atomic<unsigned long> mainThread = 0;
std::atomic<bool> hasRunExitHandlers = false, isExiting = false;
/// The other threads that have a `NativeFrame`, and are not asleep.
std::atomic<int> threadsAtWork = 0;
thread_local int frameDepth = 0;

/// How many `WithoutGil` there are, and when the last one went.
std::atomic<int> callsAtWork = 0;
std::atomic<Clock::time_point> lastCall;
std::atomic<bool> isForking = false;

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
    // `atexit` has only been cleared, as it is in a child of `multiprocessing`.
    if (!hasRunExitHandlers) return;
    mainThread = PyThread_get_thread_ident();
    isExiting = true;
    const WithoutGil released;
    const auto deadline = Clock::now() + 1s;
    while (threadsAtWork > 0 && Clock::now() < deadline) std::this_thread::sleep_for(1ms);
    if (threadsAtWork > 0) on_exit(skipDestructorsIfAtWork, nullptr);
}

bool areOtherThreadsAsleep() {
    const std::string own = std::to_string(syscall(SYS_gettid));
    std::error_code noProc;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", noProc)) {
        std::string line;
        std::getline(std::ifstream(thread.path() / "stat"), line);
        // The state follows the name, which is in brackets.
        const size_t state = line.rfind(')') + 2;
        if (thread.path().filename() != own && state < line.size() && line[state] != 'S') return false;
    }
    return true;
}

/// For a moment after a call, oneTBB's threads take locks on their way to sleep, and OpenUSD's free memory. A lock that
/// is held at the fork stays held in the child. `tbb::finalize` does not serve: one of OpenUSD's threads makes it fail.
void settleBeforeFork() {
    isForking = true;
    const Clock::time_point deadline = (callsAtWork > 0 ? Clock::now() : lastCall.load()) + 1s;
    // Twice, since one thread may wake another while they are being looked at.
    for (int quiet = 0; quiet < 2 && Clock::now() < deadline;) {
        quiet = areOtherThreadsAsleep() ? quiet + 1 : 0;
        std::this_thread::sleep_for(100us);
    }
}

void resumeInParent() {
    isForking = false;
    isForking.notify_all();
}

void resumeInChild() {
    mainThread = PyThread_get_thread_ident();
    threadsAtWork = callsAtWork = 0;
    isForking = false;
}

}  // namespace

void watchForForkAndExit() {
    mainThread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
    pthread_atfork(settleBeforeFork, resumeInParent, resumeInChild);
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

WithoutGil::WithoutGil() : state_(PyEval_SaveThread()) { ++callsAtWork; }

WithoutGil::~WithoutGil() {
    lastCall = Clock::now();
    --callsAtWork;
    if (isExiting && !isMainThread()) sleepUntilTheEnd();
    PyEval_RestoreThread(state_);
}

void checkSignals() {
    isForking.wait(true);
    if (isMainThread()) {
        const nb::gil_scoped_acquire acquired;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    } else if (isExiting) {
        throw Error("Python is exiting");
    }
}

}  // namespace rayloom::python
