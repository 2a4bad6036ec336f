#include "support/usd.h"

#include <fmt/ranges.h>
#include <png.h>

namespace rayloom::test {

void WithStage::SetUp() {
    folder = std::filesystem::temp_directory_path() / fmt::format("rayloom-test-{:x}", std::random_device()());
    std::filesystem::create_directory(folder);
}

void WithStage::TearDown() { std::filesystem::remove_all(folder); }

std::filesystem::path WithStage::write(const std::string& name, std::string_view contents) const {
    std::ofstream(folder / name) << contents;
    return folder / name;
}

void WithStage::writePng(const std::string& name, uint32_t width, int channels, const std::vector<uint16_t>& values,
                         int bits) const {
    png_image image{.version = PNG_IMAGE_VERSION,
                    .width = width,
                    .height = static_cast<uint32_t>(values.size()) / width / channels};
    image.format = (channels > 2 ? PNG_FORMAT_FLAG_COLOR : 0) | (channels % 2 == 0 ? PNG_FORMAT_FLAG_ALPHA : 0) |
                   (bits == 16 ? PNG_FORMAT_FLAG_LINEAR : 0);
    const std::vector<uint8_t> bytes(values.begin(), values.end());
    ASSERT_NE(png_image_write_to_file(&image, (folder / name).c_str(), 0,
                                      bits == 16 ? static_cast<const void*>(values.data()) : bytes.data(), 0, nullptr),
              0);
}

usd::Stage& WithStage::open(const std::string& prims, const std::string& metadata) {
    stage_.reset();
    stage_ = std::make_unique<usd::Stage>(write("stage.usda", fmt::format(R"(#usda 1.0
(
{}
)
{}
def Camera "Top" {{
    token projection = "orthographic"
    float horizontalAperture = 80
    float verticalAperture = 80
    float2 clippingRange = (0.1, 100)
    {}
}}
)",
                                                                          metadata, prims, translate(0, 0, 10))));
    stage_->options().device = GetParam();
    stage_->setView({.size = usd::Size{kSide, kSide}});
    stage_->update();
    return *stage_;
}

const usd::Image& WithStage::render(int samples) {
    stage().options().samples = samples;
    return picture = stage().render(std::array{Aov::Color, Aov::Depth, Aov::Normal, Aov::Albedo, Aov::Prim,
                                               Aov::Material, Aov::Instance, Aov::Face});
}

::testing::AssertionResult WithStage::warnsOnce(const std::vector<std::string>& words) {
    const std::vector<std::string> warnings = stage().takeWarnings();
    const auto isThere = [&](const std::string& word) { return warnings.front().find(word) != std::string::npos; };
    if (warnings.size() == 1 && std::ranges::all_of(words, isThere)) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << fmt::format("the warnings are {}", warnings);
}

std::string square(const std::string& name, const std::string& body) {
    const auto unlessGiven = [&](const char* attribute, const char* line) {
        return body.find(attribute) == std::string::npos ? line : "";
    };
    return fmt::format(
        R"(
def Mesh "{}" (prepend apiSchemas = ["MaterialBindingAPI"]) {{
    int[] faceVertexCounts = [4]
    {}
    {}
    {}
    {}
    {}
}}
)",
        name, unlessGiven("faceVertexIndices", "int[] faceVertexIndices = [0, 1, 2, 3]"),
        unlessGiven(" points", "point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]"),
        unlessGiven("primvars:st",
                    R"(texCoord2f[] primvars:st = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = "vertex"))"),
        unlessGiven("subdivisionScheme", R"(uniform token subdivisionScheme = "none")"), body);
}

std::string translate(float x, float y, float z) {
    return fmt::format(
        "\ndouble3 xformOp:translate = ({}, {}, {})\nuniform token[] xformOpOrder = [\"xformOp:translate\"]\n", x, y,
        z);
}

std::string binding(const std::string& material) { return fmt::format("\nrel material:binding = </{}>\n", material); }

std::string material(const std::string& name, const std::string& inputs, const std::string& nodes) {
    return fmt::format(R"(
def Material "{0}" {{
    token outputs:surface.connect = </{0}/Surface.outputs:surface>
    def Shader "Surface" {{
        uniform token info:id = "UsdPreviewSurface"
        token outputs:surface
        {1}
    }}
    {2}
}}
)",
                       name, inputs, nodes);
}

std::string textureNodes(const std::string& owner, const std::string& file, const std::string& inputs,
                         const std::string& source) {
    return fmt::format(R"(
def Shader "Texture" {{
    uniform token info:id = "UsdUVTexture"
    asset inputs:file = @{1}@
    float2 inputs:st.connect = </{0}/{3}.outputs:result>
    float3 outputs:rgb
    float outputs:r
    float outputs:g
    float outputs:b
    float outputs:a
    {2}
}}
def Shader "St" {{
    uniform token info:id = "UsdPrimvarReader_float2"
    string inputs:varname = "st"
    float2 outputs:result
}}
)",
                       owner, file, inputs, source);
}

}  // namespace rayloom::test
