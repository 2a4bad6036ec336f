// Threads that are at work when Python forks or exits. At exit, Python ends a thread when it next takes the GIL, by
// unwinding its stack, which aborts the process if C++ is on it. So they are put to sleep before that.
#pragma once

#include <nanobind/nanobind.h>

namespace rayloom::python {

/// Each module calls it once, since each has its own copy of this file.
void watchForForkAndExit();

/// Held, from a moment with the GIL, by any C++ that runs Python code or lets go of the GIL.
class NativeFrame {
public:
    NativeFrame();
    NativeFrame(const NativeFrame&) = delete;
    NativeFrame& operator=(const NativeFrame&) = delete;
    ~NativeFrame();
};

/// In place of `nb::gil_scoped_release`.
class WithoutGil {
public:
    WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil();

private:
    NativeFrame frame_;
    PyThreadState* state_;
};

template <class Work> auto withoutGil(const Work& work) {
    const WithoutGil released;
    return work();
}

/// Ends the work of a `WithoutGil` by throwing, if a signal's handler does, as for Ctrl-C, or if Python is exiting.
void checkSignals();

}  // namespace rayloom::python
