#include "support/usd.h"

namespace rayloom::test {
namespace {

class UsdMaterials : public WithStage {
protected:
    /// A square whose diffuse colour comes from a texture. With `wide`, st runs from -1 to 3 over the whole picture.
    void renderTextured(const std::string& file, const std::string& inputs = "", bool wide = false,
                        const std::string& output = "rgb") {
        const std::string stretch =
            "point3f[] points = [(-4, -4, 0), (4, -4, 0), (4, 4, 0), (-4, 4, 0)]\n"
            "texCoord2f[] primvars:st = [(-1, -1), (3, -1), (3, 3), (-1, 3)] (interpolation = \"vertex\")";
        open(material("M", "color3f inputs:diffuseColor.connect = </M/Texture.outputs:" + output + ">",
                      textureNodes("M", file, inputs)) +
             square("A", binding("M") + (wide ? stretch : "")));
        render();
    }

    /// Red and green above blue and white, in blocks wide enough to have a flat middle.
    void writeQuadrants() const {
        std::vector<uint16_t> values;
        for (int texel = 0; texel < 64; ++texel) {
            const bool right = texel % 8 >= 4;
            const bool low = texel >= 32;
            values.insert(values.end(), {static_cast<uint16_t>(right == low ? 255 : 0),
                                         static_cast<uint16_t>(right ? 255 : 0), static_cast<uint16_t>(low ? 255 : 0)});
        }
        writePng("quadrants.png", 8, 3, values);
    }

    static constexpr Vec3 kRed{1, 0, 0}, kGreen{0, 1, 0}, kBlue{0, 0, 1};
};
ON_EACH_DEVICE(UsdMaterials);

TEST_P(UsdMaterials, StStartsAtTheBottomLeftAndEachWrapModeCarriesOn) {
    writeQuadrants();
    // At s = 1.25, t = 0.75.
    for (const auto& [wrap, expected] : {std::pair{"repeat", kRed},
                                         {"mirror", kGreen},
                                         {"clamp", kGreen},
                                         {"black", Vec3{}},
                                         {"useMetadata", Vec3{}}}) {
        renderTextured("quadrants.png", fmt::format("token inputs:wrapS = \"{}\"", wrap), true);
        EXPECT_TRUE(isNear(albedoAt(-1.5F, -1.5F), kBlue, 1e-6));
        EXPECT_TRUE(isNear(albedoAt(0.5F, -0.5F), expected, 1e-6)) << wrap;
    }
}

TEST_P(UsdMaterials, ColourIsDecodedThenScaledAndBiased) {
    writePng("grey.png", 1, 3, {128, 128, 128});
    const float decoded = 0.21586F;
    for (const auto& [inputs, expected] :
         {std::pair{"", decoded},
          {"token inputs:sourceColorSpace = \"raw\"", 128 / 255.0F},
          {"float4 inputs:scale = (2, 2, 2, 1)\nfloat4 inputs:bias = (0.1, 0.1, 0.1, 0)", 2 * decoded + 0.1F},
          {"float4 inputs:scale = (0, 0, 0, 0)\nfloat4 inputs:bias = (0.5, 0.5, 0.5, 0.5)", 0.5F}}) {
        renderTextured("grey.png", inputs);
        for (const float x : {-0.99F, 0.0F, 0.99F})
            EXPECT_TRUE(isNear(albedoAt(x, x), Vec3::all(expected), 1e-4)) << inputs;
    }
}

TEST_P(UsdMaterials, FewerChannelsSpreadAndAlphaStaysLinear) {
    const std::string raw = "token inputs:sourceColorSpace = \"raw\"";
    writePng("two.png", 1, 2, {51, 102});
    writePng("four.png", 1, 4, {0, 0, 0, 102});
    renderTextured("two.png", raw, false, "b");
    EXPECT_NEAR(albedoAt(0, 0).x, 0.2, 1e-6);
    for (const char* file : {"two.png", "four.png"}) {
        renderTextured(file, "", false, "a");
        EXPECT_NEAR(albedoAt(0, 0).x, 0.4, 1e-6);
    }
}

TEST_P(UsdMaterials, EachTextureKeepsItsOwnPrecision) {
    for (const auto& [bits, value] : {std::pair{8, 77}, {16, 12345}}) {
        writePng(fmt::format("{}.png", bits), 256, 1, std::vector<uint16_t>(size_t{256} * 256, value), bits);
        renderTextured(fmt::format("{}.png", bits), "token inputs:sourceColorSpace = \"raw\"");
        EXPECT_NEAR(albedoAt(0, 0).x, value / (std::exp2(bits) - 1), 1e-6);
        const size_t withIt = stage().scene().memory().at("textures");
        // The studio light has a texture too.
        const size_t without = open(square("A")).scene().memory().at("textures");
        EXPECT_NEAR(static_cast<double>(withIt - without) / (256 * 256), 4 * bits / 8.0 * 4 / 3, 0.01);
    }
}

TEST_P(UsdMaterials, UdimTilesLieSideBySide) {
    writePng("tile.1001.png", 1, 3, {255, 0, 0});
    writePng("tile.1012.png", 1, 3, {0, 255, 0});
    renderTextured("./tile.<UDIM>.png", "", true);
    EXPECT_TRUE(isNear(albedoAt(-1, -1), kRed, 1e-6));
    EXPECT_TRUE(isNear(albedoAt(1, 1), kGreen, 1e-6));
    EXPECT_EQ(albedoAt(1, -1), Vec3{});
}

TEST_P(UsdMaterials, ATransformScalesThenTurnsThenMovesAnyPrimvar) {
    writeQuadrants();
    const std::string nodes = textureNodes("M", "quadrants.png", "", "Place") + R"(
        def Shader "Place" {
            uniform token info:id = "UsdTransform2d"
            float2 inputs:in.connect = </M/Other.outputs:result>
            float2 inputs:scale = (0.5, 1)
            float inputs:rotation = 90
            float2 inputs:translation = (1, 0.5)
            float2 outputs:result
        }
        def Shader "Other" {
            uniform token info:id = "UsdPrimvarReader_float2"
            token inputs:varname = "UVMap"
            float2 outputs:result
        })";
    open(material("M", "color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>", nodes) +
         square("A",
                binding("M") +
                    "float2[] primvars:UVMap = [(0, 0), (1, 0), (1, 1), (0, 1)] (interpolation = \"faceVarying\")"));
    render();
    // (u, v) goes to (1 - v, 0.5 + u / 2).
    EXPECT_TRUE(isNear(albedoAt(0, -0.5F), kGreen, 1e-6));
    EXPECT_TRUE(isNear(albedoAt(0, 0.5F), kRed, 1e-6));
}

TEST_P(UsdMaterials, APrimvarReaderFallsBackWhereThePrimvarIsMissing) {
    open(material("M", "color3f inputs:diffuseColor.connect = </M/Tint.outputs:result>", R"(def Shader "Tint" {
             uniform token info:id = "UsdPrimvarReader_float3"
             string inputs:varname = "tint"
             float3 inputs:fallback = (0, 1, 0)
             float3 outputs:result
         })") +
         square("A", binding("M") + "color3f primvars:tint = (1, 0, 0)" + translate(-2, 0)) +
         square("B", binding("M") + translate(2, 0)));
    render();
    EXPECT_EQ(albedoAt(-2, 0), kRed);
    EXPECT_EQ(albedoAt(2, 0), kGreen);
}

TEST_P(UsdMaterials, AMeshWithoutStShowsTheTexturesCorner) {
    writeQuadrants();
    open(material("M", "color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>",
                  textureNodes("M", "quadrants.png")) +
         square("A", binding("M") + "texCoord2f[] primvars:st = None"));
    render();
    EXPECT_TRUE(isNear(albedoAt(0.5F, 0.5F), kBlue, 1e-6));
}

TEST_P(UsdMaterials, ANormalMapLeansTheNormalAlongSAndT) {
    writePng("lean.png", 1, 3, {204, 153, 255});
    open(material("M", "normal3f inputs:normal.connect = </M/Texture.outputs:rgb>",
                  textureNodes("M", "lean.png",
                               "float4 inputs:scale = (2, 2, 2, 1)\nfloat4 inputs:bias = (-1, -1, -1, 0)")) +
         square("A", binding("M") + translate(-2, 0)) +
         square("Mirrored",
                binding("M") + translate(2, 0) +
                    "texCoord2f[] primvars:st = [(1, 0), (0, 0), (0, 1), (1, 1)] (interpolation = \"vertex\")"));
    render();
    EXPECT_TRUE(isNear(at<Vec3>(Aov::Normal, -2, 0), normalize(Vec3{0.6F, 0.2F, 1}), 1e-5));
    EXPECT_TRUE(isNear(at<Vec3>(Aov::Normal, 2, 0), normalize(Vec3{-0.6F, 0.2F, 1}), 1e-5));
}

TEST_P(UsdMaterials, ATexturedCutOutIsMissingFromThePictureAndFromItsShadow) {
    writePng("half.png", 2, 4, {0, 0, 0, 255, 0, 0, 0, 0});
    // The sun comes in at 45 degrees from +Y, so the leaf's shadow falls 3 lower.
    open(material("Leaf",
                  "float inputs:opacity.connect = </Leaf/Texture.outputs:a>\nfloat inputs:opacityThreshold = 0.5",
                  textureNodes("Leaf", "half.png")) +
         material("White", "color3f inputs:diffuseColor = (1, 1, 1)\nfloat inputs:ior = 1") +
         square("A", binding("Leaf") + translate(0, 3, 3)) + square("Floor", binding("White")) +
         R"(def DistantLight "Sun" {
             float inputs:intensity = 4.442883
             float inputs:angle = 0
             float xformOp:rotateX = -45
             uniform token[] xformOpOrder = ["xformOp:rotateX"]
         })");
    stage().options().bounces = 1;
    render();
    EXPECT_TRUE(covers(-0.5F, 3) && !covers(0.5F, 3));
    EXPECT_EQ(colorAt(-0.5F, 0).x, 0);
    EXPECT_NEAR(colorAt(0.5F, 0).x, 1, 1e-4);
}

TEST_P(UsdMaterials, EachWayToReflectHasItsHeadOnReflectance) {
    const std::string mirror = "float inputs:roughness = 0\n";
    const std::string black = "color3f inputs:diffuseColor = (0, 0, 0)\n";
    for (const auto& [inputs, expected] :
         {std::pair{mirror + black, 0.04F},
          {mirror + black + "float inputs:ior = 3", 0.25F},
          {black + "float inputs:ior = 1", 0.0F},
          {mirror + "color3f inputs:diffuseColor = (0.7, 0.7, 0.7)\nfloat inputs:metallic = 1", 0.7F},
          {mirror + black + "int inputs:useSpecularWorkflow = 1\ncolor3f inputs:specularColor = (0.3, 0.3, 0.3)", 0.3F},
          {mirror + black + "float inputs:clearcoat = 1", 0.04F + 0.96F * 0.04F},
          {black + "float inputs:ior = 1\ncolor3f inputs:emissiveColor = (2, 2, 2)", 2.0F}}) {
        open(material("M", inputs) + square("A", binding("M")) + "def DomeLight \"Sky\" {}");
        render(64);
        EXPECT_NEAR(colorAt(0, 0).x, expected, 0.005) << inputs;
    }
}

TEST_P(UsdMaterials, AnUnreadableTextureGivesItsFallbackAndOneWarning) {
    write("broken.png", "\x89PNG but no more");
    write("scan.tiff", "II*");
    for (const char* file : {"missing {100%s}.png", "broken.png", "scan.tiff", "none.<UDIM>.png"}) {
        renderTextured(file, "float4 inputs:fallback = (0, 0.5, 0, 1)\nfloat4 inputs:scale = (2, 2, 2, 2)");
        EXPECT_EQ(albedoAt(0, 0), kGreen);
        EXPECT_TRUE(warnsOnce({"/M", file}));
    }
}

TEST_P(UsdMaterials, AMaterialWithOnlyMaterialXOrMdlFallsBackWithOneWarning) {
    for (const char* context : {"mtlx", "mdl"}) {
        open(fmt::format(R"(def Material "Fancy" {{
            token outputs:{}:surface.connect = </Fancy/Shader.outputs:out>
            def Shader "Shader" {{
                uniform token info:id = "ND_standard_surface_surfaceshader"
                token outputs:out
            }}
        }})",
                         context) +
             square("A", binding("Fancy") + "color3f[] primvars:displayColor = [(0, 0, 1)]") +
             square("B", binding("Fancy") + translate(3, 0)));
        render();
        EXPECT_EQ(albedoAt(0, 0), kBlue);
        EXPECT_TRUE(warnsOnce({"/Fancy", "UsdPreviewSurface"}));
    }
}

}  // namespace
}  // namespace rayloom::test
