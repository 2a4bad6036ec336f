#pragma once

#include <gtest/gtest.h>

#include <random>

#include "rayloom/device/device.h"
#include "rayloom/math/sampling.h"

namespace rayloom::test {

inline std::vector<std::string> testedDevices() {
    if (listDevices().front().kind == DeviceKind::Cuda) return {"cpu", "cuda"};
    return {"cpu"};
}

/// A suite that runs once on the CPU and, if there is one, once on a GPU.
class OnEachDevice : public ::testing::TestWithParam<std::string> {
protected:
    static const std::shared_ptr<Device>& sharedDevice() {
        // Never destroyed: by the time statics are, CUDA has shut down.
        static auto* const opened = new std::map<std::string, std::shared_ptr<Device>>;
        std::shared_ptr<Device>& device = (*opened)[GetParam()];
        if (!device) device = openDevice(GetParam());
        return device;
    }

    static Device& device() { return *sharedDevice(); }
};

#define ON_EACH_DEVICE(Suite)                                                 \
    INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::ValuesIn(testedDevices()), \
                             [](const auto& param) { return param.param; })

class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}

    uint32_t below(size_t count) { return static_cast<uint32_t>(engine_() % count); }
    float between(float low, float high) { return mix(low, high, unitFloat(engine_())); }
    Vec3 point(float reach = 1) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
    Vec3 direction() { return sampleCone({between(0, 1), between(0, 1)}, 2); }

private:
    std::mt19937 engine_;
};

/// Every component is within `tolerance`.
template <class T>::testing::AssertionResult isNear(Vector3<T> actual, Vector3<T> expected, double tolerance) {
    const Vector3<T> error = abs(actual - expected);
    if (isFinite(error) && maxComponent(error) <= tolerance) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "(" << actual.x << ", " << actual.y << ", " << actual.z
                                         << ") is not within " << tolerance << " of (" << expected.x << ", "
                                         << expected.y << ", " << expected.z << ")";
}

}  // namespace rayloom::test
