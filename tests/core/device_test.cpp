#include <numeric>

#include "rayloom/device/arena.h"
#include "rayloom/device/table.h"
#include "support/on_each_device.h"

namespace rayloom::test {
namespace {

using DeviceLayer = OnEachDevice;
ON_EACH_DEVICE(DeviceLayer);

TEST_P(DeviceLayer, SortIsStableAndLooksOnlyAtTheLowBits) {
    for (const uint32_t count : {1U, 1000U, 200'000U}) {
        constexpr int kBits = 40;
        Random random(count);
        std::vector<uint64_t> keys(count);
        for (uint64_t& key : keys)
            key = uint64_t{random.below(1000)} * 0x9e3779b97f4a7c15U ^ uint64_t { random.below(4) } << kBits;
        std::vector<uint32_t> order(count);
        std::iota(order.begin(), order.end(), 0);

        const std::array<Buffer<uint64_t>, 2> deviceKeys{{{device(), keys}, {device(), count}}};
        const std::array<Buffer<uint32_t>, 2> values{{{device(), order}, {device(), count}}};
        const SortArrays sorted = device().sort({deviceKeys[0].data(), values[0].data()},
                                                {deviceKeys[1].data(), values[1].data()}, count, kBits);

        std::ranges::stable_sort(order, {}, [&](uint32_t i) { return keys[i] % (uint64_t{1} << kBits); });
        EXPECT_EQ(download(device(), sorted.values, count), order);
    }
}

TEST_P(DeviceLayer, ScanGivesTheSumOfWhatComesBefore) {
    Random random(1);
    std::vector<uint32_t> values(300'001);
    for (uint32_t& value : values) value = random.below(5);
    const Buffer<uint32_t> buffer(device(), values);
    device().exclusiveScan(buffer.span());
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0U);
    EXPECT_EQ(buffer.download(), values);
}

TEST_P(DeviceLayer, RunningOutOfMemoryThrowsAndLeavesTheDeviceUsable) {
    EXPECT_THROW(Buffer<std::byte>(device(), size_t{1} << 50), Error);
    EXPECT_EQ(Buffer<uint8_t>::filled(device(), 3, 7).download(), std::vector<uint8_t>(3, 7));
}

TEST_P(DeviceLayer, LargeCopiesOfOddSizesArriveWholeBothWays) {
    for (const size_t count : {(size_t{2} << 20) + 1, (size_t{7} << 20) - 3}) {
        std::vector<uint32_t> values(count);
        for (uint32_t i = 0; i < count; ++i) values[i] = hash(i);
        const Buffer<uint32_t> first(device(), values);
        std::ranges::reverse(values);
        const Buffer<uint32_t> second(device(), values);
        EXPECT_TRUE(second.download() == values);
        std::ranges::reverse(values);
        EXPECT_TRUE(first.download() == values);
    }
}

TEST_P(DeviceLayer, AnArenaKeepsItsContentsAsItGrowsAndReusesWhatIsFreed) {
    Arena<uint32_t> arena(device(), "numbers");
    Random random(2);
    std::vector<Range> live;
    for (int step = 0; step < 2000; ++step) {
        if (live.size() == 40) {
            std::swap(live[random.below(live.size())], live.back());
            arena.release(live.back());
            live.pop_back();
        }
        live.push_back(arena.allocate(1 + random.below(100)));
        arena.upload(std::vector(live.back().count, live.back().first), live.back().first);
    }
    arena.flush();
    arena.trim();
    EXPECT_LT(arena.end(), 40 * 100);
    for (const Range range : live)
        EXPECT_EQ(download(device(), arena.data() + range.first, range.count), std::vector(range.count, range.first));
}

TEST_P(DeviceLayer, ATableUploadsScatteredEdits) {
    Table<uint32_t> table(device());
    std::vector<uint32_t> expected;
    for (const uint32_t index : {5U, 100'000U, 17U, 99'999U, 250'000U}) {
        expected.resize(max<size_t>(expected.size(), index + 1));
        table.edit(index) = expected[index] = index;
        table.upload();
        EXPECT_EQ(download(device(), table.data(), table.size()), expected);
    }
}

TEST_P(DeviceLayer, NamedWorkShowsInTheProfile) {
    device().setProfiling(true);
    device().named("filling", [] { Buffer<char>::filled(device(), 1 << 24, 1); });
    device().setProfiling(false);
    const std::map<std::string, double> profile = device().takeProfile();
    ASSERT_EQ(profile.size(), 1);
    EXPECT_GT(profile.at("filling"), 0);
}

TEST(OpenDevice, CudaGivesAGpuForTheOtherTests) {
    if (testedDevices().size() == 1) GTEST_SKIP() << "this machine has no CUDA GPU, so all tests run on the CPU alone";
    EXPECT_TRUE(openDevice("cuda")->isCuda());
}

TEST(OpenDevice, AutoTakesTheFirstListedAndOtherNamesAreRefused) {
    EXPECT_EQ(openDevice("auto")->info().id, listDevices().front().id);
    EXPECT_THROW(openDevice("cuda:999"), Error);
    EXPECT_THROW(openDevice("metal"), Error);
}

}  // namespace
}  // namespace rayloom::test
