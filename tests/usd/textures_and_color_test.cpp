#include <ImfStandardAttributes.h>
#include <pxr/base/gf/color.h>
#include <pxr/usd/sdf/zipFile.h>
#include <pxr/usd/usd/stage.h>

#include "rayloom/usd/assets/color_space.h"
#include "support/image_files.h"
#include "support/usd.h"

namespace rayloom::test {
namespace {

TEST(ColorSpaces, EachOfOpenUsdsAgreesWithItsOwnConversion) {
    for (const pxr::TfToken& name : pxr::GfColorSpaceNames->allTokens) {
        // OpenUSD scales XYZ so that its white is (1, 1, 1), and takes data for XYZ.
        if (!name.GetString().ends_with("_scene") || name == pxr::GfColorSpaceNames->CIEXYZ) continue;
        for (const char* target : {"lin_rec709_scene", "lin_ap1_scene"}) {
            usd::Problems problems;
            const pxr::GfColor right =
                pxr::GfColorSpace(pxr::TfToken(target)).Convert(pxr::GfColorSpace(name), {0.4F, 0.5F, 0.3F});
            EXPECT_TRUE(isNear(usd::ColorConverter(target).fromSpace({0.4F, 0.5F, 0.3F}, name, problems),
                               usd::toVec3(right.GetRGB()), 1e-3))
                << name;
            EXPECT_TRUE(problems.empty());
        }
    }
}

TEST(ColorSpaces, OtherProgramsNamesCount) {
    const usd::ColorConverter converter("lin_rec2020_scene");
    usd::Problems problems;
    const auto convert = [&](const char* name) {
        return converter.fromSpace({0.4F, 0.5F, 0.3F}, pxr::TfToken(name), problems);
    };
    for (const auto& [alias, name] : {std::pair{"ACEScg", "lin_ap1_scene"},
                                      {"ACES - ACEScg", "lin_ap1_scene"},
                                      {"ACES2065-1", "lin_ap0_scene"},
                                      {"srgb_texture", "srgb_rec709_scene"},
                                      {"Utility - sRGB - Texture", "srgb_rec709_scene"},
                                      {"lin_rec709", ""},
                                      {"Linear Rec.709 (sRGB)", ""},
                                      {"srgb_displayp3", "srgb_p3d65_scene"},
                                      {"Raw", "lin_rec2020_scene"},
                                      {"Non-Color", "data"}})
        EXPECT_EQ(convert(alias), convert(name)) << alias;
    EXPECT_TRUE(problems.empty());
    EXPECT_EQ(convert("ARRI LogC4"), convert(""));
    EXPECT_EQ(problems.size(), 1);
}

class UsdTextures : public WithStage {
protected:
    static constexpr const char* kTextured = "color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>\n";
    static constexpr Vec3 kAcesGreen{0.4F, 0.5F, 0.2F};
    static constexpr Vec3 kAcesGreenInRec709{0.3545F, 0.5162F, 0.1565F};
    static constexpr Vec3 kRed{1, 0, 0};

    /// `metadata` is that of the file's attribute.
    static std::string textured(const std::string& file, const std::string& inputs = "",
                                const std::string& metadata = "") {
        const std::string nodes =
            pxr::TfStringReplace(textureNodes("M", file, inputs), file + "@", file + "@ (" + metadata + ")");
        return material("M", kTextured, nodes);
    }

    static std::string inSpace(const std::string& prims, const std::string& space) {
        return pxr::TfStringReplace(prims, "def Material \"M\" {",
                                    "def Material \"M\" (prepend apiSchemas = [\"ColorSpaceAPI\"]) {\n"
                                    "uniform token colorSpace:name = \"" +
                                        space + "\"\n");
    }

    /// In the top left quarter of a square that has material M.
    Vec3 albedoOf(const std::string& prims, const std::string& body = "") {
        open(prims + square("A", binding("M") + body));
        render();
        return albedoAt(-0.5F, 0.5F);
    }

    void writeGreen(const std::string& name, const Imf::Header& header = exrHeader(Imf::FLOAT)) const {
        write(name, exrFile({header}, [](const std::string& channel, int, int) {
                  return kAcesGreen[static_cast<int>(std::string_view("RGB").find(channel))];
              }));
    }

    static std::string stFrom(int s) {
        return fmt::format(
            R"(texCoord2f[] primvars:st = [({0}, 0), ({1}, 0), ({1}, 1), ({0}, 1)] (interpolation = "vertex"))", s,
            s + 1);
    }

    bool isQuiet() { return stage().takeWarnings().empty(); }
};
ON_EACH_DEVICE(UsdTextures);

TEST_P(UsdTextures, TheContentTellsTheFormat) {
    for (const char* name : {"jpeg_cmyk", "tiff_half_tiles", "webp_lossless", "avif_10", "exr_piz", "tga_32"}) {
        write("card.png", cardFiles().at(name));
        EXPECT_TRUE(isNear(albedoOf(textured("card.png")), kRed, 0.05)) << name;
        EXPECT_TRUE(isQuiet());
    }
}

TEST_P(UsdTextures, TheMostParticularColourSpaceWins) {
    writePng("grey.png", 1, 3, {128, 128, 128});
    const std::string srgb = R"(token inputs:sourceColorSpace = "sRGB")";
    for (const auto& [prims, expected] : {std::pair{inSpace(textured("grey.png"), "g18_rec709_scene"), 0.2892F},
                                          {inSpace(textured("grey.png", srgb), "lin_rec709_scene"), 0.2159F},
                                          {textured("grey.png", "bool inputs:isSRGB = 0"), 0.502F},
                                          {textured("grey.png", srgb, R"(colorSpace = "lin_rec709")"), 0.502F}}) {
        EXPECT_TRUE(isNear(albedoOf(prims), Vec3::all(expected), 1e-3)) << prims;
        EXPECT_TRUE(isQuiet());
    }
    EXPECT_TRUE(isNear(albedoOf(textured("grey.png", "", R"(colorSpace = "slog3")")), Vec3::all(0.2159F), 1e-3));
    EXPECT_TRUE(warnsOnce({"/M", "slog3"}));
}

TEST_P(UsdTextures, AcesColoursComeOutInRec709) {
    writeGreen("plain.exr");
    Imf::Header header = exrHeader(Imf::FLOAT);
    Imf::addChromaticities(header, {{0.713F, 0.293F}, {0.165F, 0.83F}, {0.128F, 0.044F}, {0.32168F, 0.33767F}});
    writeGreen("tagged.exr", header);
    const std::string green = "color3f inputs:diffuseColor = (0.4, 0.5, 0.2)";
    for (const std::string& prims :
         {textured("tagged.exr"), textured("plain.exr", "", R"(colorSpace = "acescg")"),
          inSpace(textured("plain.exr"), "lin_ap1_scene"), inSpace(material("M", green), "acescg"),
          material("M", green + R"( (colorSpace = "lin_ap1_scene"))")})
        EXPECT_TRUE(isNear(albedoOf(prims), kAcesGreenInRec709, 1e-3)) << prims;
    EXPECT_TRUE(isNear(albedoOf(textured("tagged.exr", R"(token inputs:sourceColorSpace = "raw")")), kAcesGreen, 1e-6));
}

TEST(ColorSpaces, APrototypeInheritsThroughItsInstance) {
    const pxr::UsdStageRefPtr stage = pxr::UsdStage::CreateInMemory();
    stage->GetRootLayer()->ImportFromString(R"(#usda 1.0
        class "Asset" (prepend apiSchemas = ["ColorSpaceAPI"]) {
            uniform token colorSpace:name = "acescg"
            def Material "M" {}
        }
        def "Copy" (instanceable = true; references = </Asset>) {})");
    EXPECT_EQ(usd::inheritedColorSpace(stage->GetPrototypes().at(0).GetChild(pxr::TfToken("M"))), "acescg");
}

TEST_P(UsdTextures, ColoursFollowTheRenderingSpaceAndDataDoesNot) {
    writePng("red.png", 1, 3, {255, 0, 0});
    const std::string normal = "normal3f inputs:normal.connect = </M/Texture.outputs:rgb>";
    for (const std::string& inputs :
         {std::string(kTextured), std::string("color3f inputs:diffuseColor = (1, 0, 0)\n")}) {
        const std::string nodes = textureNodes("M", "red.png");
        EXPECT_EQ(albedoOf(material("M", inputs + normal, nodes)), kRed);
        const Vec3 leaning = at<Vec3>(Aov::Normal, 0, 0);
        stage().options().colorSpace = "lin_ap1_scene";
        render();
        EXPECT_TRUE(isNear(albedoAt(0, 0), {0.6131F, 0.0702F, 0.0206F}, 1e-3));
        EXPECT_EQ(at<Vec3>(Aov::Normal, 0, 0), leaning);
        EXPECT_TRUE(isQuiet());
    }
    stage().options().colorSpace = "filmic";
    render();
    EXPECT_TRUE(warnsOnce({"rendering colour space", "filmic"}));
}

TEST_P(UsdTextures, TheFileWrapsUnlessTheShaderSays) {
    write("card.tx", tiffFile({.tiled = true, .wrapModes = "periodic,periodic"}));
    EXPECT_TRUE(isNear(albedoOf(textured("card.tx"), stFrom(2)), kRed, 1e-6));
    EXPECT_EQ(albedoOf(textured("card.tx", R"(token inputs:wrapS = "black")"), stFrom(2)), Vec3{});
}

TEST_P(UsdTextures, WhereThereIsNoTileThereIsTheFallback) {
    writePng("tile.1001.png", 1, 3, {255, 255, 255});
    const std::string prims =
        textured("tile.<UDIM>.png", "float4 inputs:fallback = (0.5, 0, 0, 1)\nfloat4 inputs:scale = (2, 2, 2, 2)");
    for (const int s : {-1, 1, 10}) EXPECT_TRUE(isNear(albedoOf(prims, stFrom(s)), kRed, 1e-6)) << s;
}

TEST_P(UsdTextures, APathFromWindowsIsFoundBesideTheLayerThatHasIt) {
    std::filesystem::create_directories(folder / "asset/Maps");
    writePng("asset/Maps/Wood.1001.png", 1, 3, {255, 0, 0});
    for (const char* file : {"Maps\\Wood.1001.png", "./maps/wood.1001.PNG", "..\\ASSET\\maps\\wood.<UDIM>.png"}) {
        write("asset/look.usda", "#usda 1.0\n" + textured(file));
        EXPECT_TRUE(isNear(albedoOf(R"(def "M" (references = @asset/look.usda@</M>) {})"), kRed, 1e-6)) << file;
        EXPECT_TRUE(warnsOnce({"/M", "Wood.1001.png", "letter case"}));
    }
    writePng("asset/Maps/WOOD.1001.png", 1, 3, {0, 255, 0});
    EXPECT_EQ(albedoOf(textured("asset/maps/wood.1001.png")), Vec3{});
    EXPECT_TRUE(warnsOnce({"Wood.1001.png", "WOOD.1001.png"}));
}

TEST_P(UsdTextures, APathFromWindowsIsFoundInsideAPackage) {
    writePng("wood.png", 1, 3, {255, 0, 0});
    for (const char* file : {"maps\\wood.1001.png", "maps\\wood.<UDIM>.png"}) {
        const std::string name = fmt::format("look{}.usdz", std::strlen(file));
        pxr::SdfZipFileWriter package = pxr::SdfZipFileWriter::CreateNew(folder / name);
        package.AddFile(write("look.usda", "#usda 1.0\n" + textured(file)), "look.usda");
        package.AddFile(folder / "wood.png", "Maps/Wood.1001.png");
        ASSERT_TRUE(package.Save());
        EXPECT_TRUE(isNear(albedoOf("def \"M\" (references = @" + name + "@</M>) {}"), kRed, 1e-6)) << file;
        EXPECT_TRUE(warnsOnce({"usdz[Maps/Wood.1001.png]"}));
    }
}

TEST_P(UsdTextures, WhatANetworkAuthorsAndIsNotDrawnIsNamed) {
    write("card.png", cardFiles().at("png_8"));
    const auto node = [](const char* id, const char* body = "") {
        return fmt::format("def Shader \"N\" {{\nuniform token info:id = \"{}\"\nfloat2 outputs:result\n{}\n}}\n", id,
                           body);
    };
    const auto from = [](const char* input) {
        return fmt::format("float {}.connect = </M/N.outputs:result>\n", input);
    };
    const std::string loop = node("UsdTransform2d", "float2 inputs:in.connect = </M/N.outputs:result>");
    for (const auto& [prims, word] : std::vector<std::pair<std::string, std::string>>{
             {material("M", from("inputs:roughness"), node("Noise")), "Noise"},
             {material("M", from("inputs:roughness")), "roughness"},
             {material("M", from("inputs:ior"), "def NodeGraph \"N\" {\nfloat outputs:result\n}"), "ior"},
             {material("M", from("inputs:metallic"), node("UsdPrimvarReader_float")), "varname"},
             {material("M", from("inputs:opacityThreshold"), node("UsdPrimvarReader_float")), "opacityThreshold"},
             {material("M", kTextured, textureNodes("M", "card.png", "", "N") + loop), "cycle"},
             {material("M", "float inputs:roughness = nan"), "roughness"},
             {material("M", "string inputs:metallic = \"1\""), "metallic"},
             {material("M", "color3f inputs:baseColor = (1, 0, 0)"), "baseColor"},
             {material("M", "color3f diffuseColor = (1, 0, 0)"), "diffuseColor"},
             {material("M", "token inputs:opacityMode = \"blend\""), "blend"},
             {material("M", "", from("outputs:displacement") + node("Bump")), "displacement"},
             {material("M", "", from("outputs:volume") + node("Fog")), "volume"},
             {textured("card.png", "token inputs:wrapT = \"tile\""), "tile"},
             {textured("card.png", "float4 inputs:scale = (1, inf, 1, 1)"), "scale"},
             {material("M", kTextured, textureNodes("M", "")), "no file"}}) {
        EXPECT_TRUE(isFinite(albedoOf(prims)));
        EXPECT_TRUE(warnsOnce({"/M", word})) << prims;
    }
    albedoOf(material("M",
                      "float inputs:specular = 0.5\nfloat inputs:occlusion = 1\nfloat inputs:displacement = 0\ntoken "
                      "outputs:displacement",
                      "token outputs:displacement.connect = </M/Surface.outputs:displacement>"));
    EXPECT_TRUE(isQuiet());
}

TEST_P(UsdTextures, ATextureWhoseCoordinatesAreUnclearReadsStAndSaysSo) {
    write("card.png", cardFiles().at("png_8"));
    for (const auto& [from, to] : {std::pair{"float2 inputs:st.connect", "#"}, {"\"st\"", "\"primvars:st\""}}) {
        EXPECT_TRUE(isNear(albedoOf(pxr::TfStringReplace(textured("card.png"), from, to)), kRed, 1e-6));
        EXPECT_TRUE(warnsOnce({"/M", "st"}));
    }
}

}  // namespace
}  // namespace rayloom::test
