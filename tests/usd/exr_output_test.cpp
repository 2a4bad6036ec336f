// What the command line puts into an EXR file, read back with OpenEXR.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStringAttribute.h>
#include <png.h>
#include <spawn.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "support/usd.h"

namespace rayloom::test {
namespace {

class ExrOutput : public WithStage {
protected:
    /// The program that stands beside this one.
    static int runRayloom(std::vector<std::string> words) {
        words.insert(words.begin(), std::filesystem::canonical("/proc/self/exe").replace_filename("rayloom"));
        std::vector<char*> arguments(words.size() + 1);
        std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
        pid_t child = 0;
        int status = -1;
        if (posix_spawn(&child, arguments.front(), nullptr, nullptr, arguments.data(), environ) == 0)
            waitpid(child, &status, 0);
        return status;
    }

    template <class T> static T read(Imf::InputFile& file, const char* channel, size_t x, size_t y) {
        const Imf::PixelType type = std::is_same_v<T, float> ? Imf::FLOAT : Imf::UINT;
        EXPECT_EQ(file.header().channels()[channel].type, type) << channel;
        std::vector<T> values(size_t{kSide} * kSide);
        Imf::FrameBuffer frame;
        frame.insert(channel, Imf::Slice::Make(type, values.data(), file.header().dataWindow()));
        file.setFrameBuffer(frame);
        file.readPixels(0, kSide - 1);
        return values[y * kSide + x];
    }
};
ON_EACH_DEVICE(ExrOutput);

TEST_P(ExrOutput, EachChannelHasItsNameTypeAndValueAndTheHeaderNamesTheIds) {
    open(material("Glow", "color3f inputs:emissiveColor = (5, 6, 7)\ncolor3f inputs:diffuseColor = (0.1, 0.2, 0.3)") +
         square("Other", translate(0, -3)) +
         square("Tile", binding("Glow") + "double3 xformOp:translate.timeSamples = {1: (-3, 3, 2), 2: (-2.5, 3, "
                                          "2)}\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"));
    ASSERT_EQ(runRayloom({"render", folder / "stage.usda", "-o", folder / "out.exr", "--size", "64x64", "--spp", "2",
                          "--frames", "2", "--device", GetParam(), "--aov",
                          "depth,normal,albedo,object,material,instance,face,motion"}),
              0);

    Imf::InputFile file((folder / "out.exr").c_str());
    const std::map<std::string, float> expected{
        {"R", 5},           {"G", 6},           {"B", 7},          {"A", 1},        {"Z", 8},
        {"normal.X", 0},    {"normal.Y", 0},    {"normal.Z", 1},   {"motion.X", 4}, {"motion.Y", 0},
        {"albedo.R", 0.1F}, {"albedo.G", 0.2F}, {"albedo.B", 0.3F}};
    for (const auto& [channel, value] : expected)
        EXPECT_NEAR(read<float>(file, channel.c_str(), 12, 8), value, 1e-4) << channel;
    const auto named = [&](const char* table, const char* channel) {
        return nlohmann::json::parse(file.header().typedAttribute<Imf::StringAttribute>(table).value())
            .at(std::to_string(read<uint32_t>(file, channel, 12, 8)));
    };
    EXPECT_EQ(named("rayloom:objects", "object"), "/Tile");
    EXPECT_EQ(named("rayloom:materials", "material").at(0), "/Glow");

    EXPECT_EQ(read<float>(file, "A", 60, 8), 0);
    EXPECT_EQ(read<float>(file, "Z", 60, 8), kInfinity);
    for (const char* channel : {"instance", "face"}) {
        EXPECT_EQ(read<uint32_t>(file, channel, 12, 8), 0);
        EXPECT_EQ(read<uint32_t>(file, channel, 60, 8), kNone);
    }
}

TEST_P(ExrOutput, AnExrSaysItsRenderingSpaceAndAPngIsSrgbWhateverItIs) {
    open(
        material(
            "Glow",
            "color3f inputs:emissiveColor = (1, 0, 0)\ncolor3f inputs:diffuseColor = (0, 0, 0)\nfloat inputs:ior = 1") +
            square("A", binding("Glow")) +
            "def RenderSettings \"Settings\" {\nuniform token renderingColorSpace = \"lin_ap1_scene\"\n}",
        "renderSettingsPrimPath = \"/Settings\"");
    for (const char* name : {"out.exr", "out.png"}) {
        ASSERT_EQ(runRayloom({"render", folder / "stage.usda", "-o", folder / name, "--size", "64x64", "--spp", "1",
                              "--device", GetParam()}),
                  0);
    }
    Imf::InputFile exr((folder / "out.exr").c_str());
    EXPECT_EQ(Imf::chromaticities(exr.header()).green, Imath::V2f(0.165F, 0.83F));
    EXPECT_NEAR(read<float>(exr, "R", 32, 32), 0.6131, 1e-3);

    png_image png{.version = PNG_IMAGE_VERSION};
    std::vector<std::array<uint8_t, 3>> pixels(size_t{kSide} * kSide);
    ASSERT_NE(png_image_begin_read_from_file(&png, (folder / "out.png").c_str()), 0);
    ASSERT_NE(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr), 0);
    EXPECT_EQ(pixels[32 * kSide + 32], (std::array<uint8_t, 3>{255, 0, 0}));
}

}  // namespace
}  // namespace rayloom::test
