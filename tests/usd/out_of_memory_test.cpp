#include "support/usd.h"

namespace rayloom::test {
namespace {

class UsdOutOfMemory : public WithStage {
protected:
    /// Leaves less than twice this many bytes of the GPU.
    std::vector<Buffer<std::byte>> takeAllBut(size_t bytes) {
        std::vector<Buffer<std::byte>> taken;
        for (size_t size = size_t{1} << 36; size >= bytes;) {
            try {
                taken.emplace_back(stage().scene().device(), size);
            } catch (const OutOfMemory&) {
                size /= 2;
            }
        }
        return taken;
    }
};
ON_EACH_DEVICE(UsdOutOfMemory);

TEST_P(UsdOutOfMemory, ATextureThatDoesNotFitFailsTheRenderAndLoadsOnceThereIsRoom) {
    if (!device().isCuda())
        GTEST_SKIP() << "tests/programs/test_limits.py does this on the CPU, under a limit on the process";
    constexpr uint32_t kTexels = 8192;
    writePng("white.png", kTexels, 1, std::vector<uint16_t>(size_t{kTexels} * kTexels, 255));
    open(material("M", "color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>",
                  textureNodes("M", "white.png")) +
         square("Wall", binding("M") + "\ntoken visibility.timeSamples = {0: \"invisible\", 1: \"inherited\"}"));
    render();
    stage().setFrame(1);
    {
        const auto taken = takeAllBut(size_t{64} << 20);
        EXPECT_THROW(render(), OutOfMemory);
    }
    render();
    EXPECT_TRUE(isNear(albedoAt(0, 0), {1, 1, 1}, 1e-3));
}

}  // namespace
}  // namespace rayloom::test
