#include "support/usd.h"

namespace rayloom::test {
namespace {

const std::string& white() {
    static const std::string text = material("White", "color3f inputs:diffuseColor = (1, 1, 1)\nfloat inputs:ior = 1");
    return text;
}

using UsdLights = WithStage;
ON_EACH_DEVICE(UsdLights);

TEST_P(UsdLights, TheDefaultDistantLightGivesAWhiteLambertSurface107) {
    open(white() + square("A", binding("White")) + "def DistantLight \"Sun\" {}");
    render(4);
    EXPECT_NEAR(colorAt(0, 0).x, 1.0696, 0.002);
}

TEST_P(UsdLights, RadianceIsIntensityExposureColourAndTemperatureOverSize) {
    const auto seen = [&](const std::string& inputs) {
        open(
            "def RectLight \"Panel\" {\nfloat inputs:width = 2\nfloat xformOp:rotateY = 180\nuniform token[] "
            "xformOpOrder = [\"xformOp:rotateY\"]\n" +
            inputs + "\n}");
        stage().options().visibleLights = true;
        render();
        return colorAt(0, 0);
    };
    EXPECT_EQ(seen(""), (Vec3{1, 1, 1}));
    EXPECT_EQ(seen("float inputs:intensity = 3\nfloat inputs:exposure = 2\ncolor3f inputs:color = (1, 0.5, 0)\nbool "
                   "inputs:normalize = 1"),
              (Vec3{6, 3, 0}));
    EXPECT_EQ(seen("bool inputs:enableColorTemperature = 1"), (Vec3{1, 1, 1}));
    const Vec3 warm = seen("bool inputs:enableColorTemperature = 1\nfloat inputs:colorTemperature = 3000");
    EXPECT_TRUE(warm.x > 1.5 && warm.z < 0.4);

    writePng("corners.png", 2, 3, {255, 0, 0, 0, 255, 0, 0, 0, 255, 0, 0, 0});
    seen("asset inputs:texture:file = @corners.png@");
    // Facing the light, one sees its picture the right way round.
    EXPECT_TRUE(isNear(colorAt(-0.8F, 0.4F), {1, 0, 0}, 1e-6));
    EXPECT_TRUE(isNear(colorAt(-0.8F, -0.4F), {0, 0, 1}, 1e-6));
}

TEST_P(UsdLights, OnAZUpStageOnlyTheNewerDomeTurnsItsPoleToZ) {
    // Red above, green round the horizon, blue below. The camera looks down -Z.
    writePng("sky.png", 1, 3, {255, 0, 0, 0, 255, 0, 0, 0, 255});
    for (const auto& [type, expected] : {std::pair{"DomeLight", Vec3{0, 1, 0}}, {"DomeLight_1", Vec3{0, 0, 1}}}) {
        open(fmt::format("def {} \"Sky\" {{\nasset inputs:texture:file = @sky.png@\n}}", type), "upAxis = \"Z\"");
        render();
        EXPECT_TRUE(isNear(colorAt(0, 0), expected, 1e-4)) << type;
    }
}

TEST_P(UsdLights, ADomesMapHasPlusXAtAQuarter) {
    writePng("ring.png", 2, 3, {255, 0, 0, 0, 255, 0});
    // Turned so that its +X lies along the camera's view.
    open(
        "def DomeLight \"Sky\" {\nasset inputs:texture:file = @ring.png@\nfloat xformOp:rotateY = 90\nuniform token[] "
        "xformOpOrder = [\"xformOp:rotateY\"]\n}");
    render();
    EXPECT_TRUE(isNear(colorAt(0, 0), {1, 0, 0}, 1e-4));
}

TEST_P(UsdLights, AShapingConeMakesASpot) {
    open(white() + square("A", binding("White")) + R"(def SphereLight "Spot" (prepend apiSchemas = ["ShapingAPI"]) {
        float inputs:radius = 0
        bool inputs:normalize = 1
        float inputs:shaping:cone:angle = 30
    )" + translate(0, 0, 1) +
         "}");
    render(4);
    EXPECT_GT(colorAt(0.4F, 0).x, 0.04);
    EXPECT_EQ(colorAt(0.7F, 0).x, 0);
}

TEST_P(UsdLights, InstancedLightsShineFromEachInstance) {
    open(R"(def PointInstancer "Lamps" {
        rel prototypes = [</Lamps/Lamp>]
        int[] protoIndices = [0, 0]
        point3f[] positions = [(-2, 0, 0), (2, 0, 0)]
        def SphereLight "Lamp" {}
    })");
    stage().options().visibleLights = true;
    render();
    EXPECT_EQ(colorAt(-2, 0).x + colorAt(2, 0).x, 2);
    EXPECT_EQ(colorAt(0, 0).x, 0);
}

TEST_P(UsdLights, LinksChooseWhatIsLitAndWhatCastsShadows) {
    // A wide sun at 45 degrees from +Y, so that rays from the surface find it as well as light sampling does.
    const auto lit = [&](const std::string& links) {
        open(white() + square("Left", binding("White") + translate(-2, -2)) +
             square("Right", binding("White") + translate(2, -2)) + square("Shade", translate(2, 0, 2)) +
             R"(def DistantLight "Sun" (prepend apiSchemas = ["ShadowAPI"]) {
                 float inputs:intensity = 4.442883
                 float inputs:angle = 15
                 bool inputs:normalize = 1
                 float xformOp:rotateX = -45
                 uniform token[] xformOpOrder = ["xformOp:rotateX"]
             )" +
             links + "\n}");
        stage().options().bounces = 1;
        render(64);
        return Vec3{colorAt(-2, -2).x, colorAt(2, -2).x, 0};
    };
    EXPECT_TRUE(isNear(lit(""), {1, 0, 0}, 0.02));
    EXPECT_TRUE(isNear(lit("rel collection:shadowLink:excludes = </Shade>"), {1, 1, 0}, 0.02));
    EXPECT_TRUE(isNear(lit("rel collection:shadowLink:excludes = </Left>"), {1, 0, 0}, 0.02));
    EXPECT_TRUE(
        isNear(lit("bool inputs:shadow:enable = 0\nrel collection:lightLink:excludes = </Left>"), {0, 1, 0}, 0.02));
}

class UsdCameras : public WithStage {
protected:
    /// At z = 10, and by default seeing from -4 to 4 at z = 0 like the usual one.
    static std::string lens(const std::string& attributes = "") {
        return "def Camera \"Lens\" {\nfloat focalLength = 25\nfloat horizontalAperture = 20\nfloat verticalAperture = "
               "20\n" +
               attributes + translate(0, 0, 10) + "}\n";
    }

    static std::string wall() {
        return square("Wall", "point3f[] points = [(-9, -9, 0), (9, -9, 0), (9, 9, 0), (-9, 9, 0)]");
    }
    size_t coveredPixels() const { return std::ranges::count(picture.get<uint32_t>(Aov::Face), 0); }
};
ON_EACH_DEVICE(UsdCameras);

TEST_P(UsdCameras, AWallFacingTheCameraHasOneDepth) {
    open(lens() + wall());
    for (const float depth : render().get<float>(Aov::Depth)) ASSERT_NEAR(depth, 10, 1e-5);
}

TEST_P(UsdCameras, ApertureOffsetsShiftThePicture) {
    open(lens("float horizontalApertureOffset = 5\nfloat verticalApertureOffset = -2.5") + square("A"));
    render();
    EXPECT_EQ(coveredPixels(), 256);
    EXPECT_TRUE(covers(-2.95F, 1.95F) && covers(-1.05F, 0.05F));
}

TEST_P(UsdCameras, TheClippingRangeAndPlanesCutWhatIsSeen) {
    open(lens("float2 clippingRange = (8, 11)\nfloat4[] clippingPlanes = [(0, -1, 0, 0.5)]") +
         square("Near", translate(0, 0, 3)) + square("Middle") + square("Far", translate(3, 0, -2)));
    render();
    EXPECT_EQ(primAt(0, 0), "/Middle");
    EXPECT_EQ(coveredPixels(), 16 * 12);
}

TEST_P(UsdCameras, ExposureScalesColour) {
    open(lens("float exposure = 2") + "def DomeLight \"Sky\" {}");
    render();
    EXPECT_EQ(colorAt(0, 0), (Vec3{4, 4, 4}));
}

TEST_P(UsdCameras, DepthOfFieldBlursByTheLensRadius) {
    // A lens of radius 1, so the square's edge at x = 1 spreads over 1 either way when the focus is at half its
    // distance.
    for (const auto& [focus, coverage] : {std::pair{10, 0.0F}, {5, 0.162F}}) {
        open(lens(fmt::format("float fStop = 1.25\nfloat focusDistance = {}", focus)) +
             square("A", "point3f[] points = [(-9, -9, 0), (1, -9, 0), (1, 9, 0), (-9, 9, 0)]"));
        render(1024);
        EXPECT_NEAR(at<Vec4>(Aov::Color, 1.5625F, 0).w, coverage, 0.01);
    }
}

TEST_P(UsdCameras, RenderSettingsGiveTheCameraTheSizeThePolicyAndTheOutput) {
    // The square is a quarter of the aperture's width and height.
    for (const auto& [policy, pixels] : {std::pair{"expandAperture", 8 * 8},
                                         {"cropAperture", 16 * 16},
                                         {"adjustApertureWidth", 8 * 8},
                                         {"adjustApertureHeight", 16 * 16},
                                         {"adjustPixelAspectRatio", 16 * 8}}) {
        open("def Camera \"First\" {}\n" + lens() + square("A") +
             fmt::format(R"(
            def RenderSettings "Settings" {{
                rel camera = </Lens>
                rel products = </Product>
                uniform int2 resolution = (9, 9)
                uniform token aspectRatioConformPolicy = "{}"
                custom int rayloom:samples = 7
            }}
            def RenderProduct "Product" {{
                uniform int2 resolution = (64, 32)
                token productName = "shot.exr"
            }})",
                         policy));
        EXPECT_EQ(stage().options().samples, 7);
        EXPECT_EQ(stage().productName(0), "shot.exr");
        EXPECT_EQ(stage().setView({}).camera, "/Lens");
        EXPECT_EQ(render().height, 32);
        EXPECT_EQ(coveredPixels(), pixels) << policy;
    }
}

TEST_P(UsdCameras, ADataWindowRendersOnlyItsPartInItsPlace) {
    open(square("A", translate(0, 1)) +
         "def RenderSettings \"Settings\" {\nuniform float4 dataWindowNDC = (0.5, 0.625, 1, 1)\n}");
    render();
    EXPECT_EQ(coveredPixels(), 8 * 8);
    EXPECT_TRUE(covers(0.05F, 1.05F) && covers(0.95F, 1.95F));
}

TEST_P(UsdCameras, AnOutputAloneEqualsTheSameBesideColour) {
    open(square("A", "color3f[] primvars:displayColor = [(0.2, 0.4, 0.6)]"));
    const usd::Image alone = stage().render(std::array{Aov::Albedo});
    EXPECT_EQ(alone.outputs.at(Aov::Albedo), render(3).outputs.at(Aov::Albedo));
    EXPECT_EQ(albedoAt(0, 0), (Vec3{0.2F, 0.4F, 0.6F}));
}

TEST_P(UsdCameras, AnimationUpdatesOnlyWhatMovesAndGivesItsMotion) {
    open(square("Still", translate(0, 3)) + square("Moving",
                                                   "double3 xformOp:translate.timeSamples = {0: (-3, 0, 0), 4: (1, -2, "
                                                   "0)}\nuniform token[] xformOpOrder = [\"xformOp:translate\"]"));
    for (int frame = 0; frame <= 2; ++frame) {
        stage().setFrame(frame);
        picture = stage().render(std::array{Aov::Motion});
    }
    EXPECT_NEAR(at<Vec2>(Aov::Motion, -1, -1).x, 8, 1e-3);
    EXPECT_NEAR(at<Vec2>(Aov::Motion, -1, -1).y, 4, 1e-3);
    EXPECT_EQ(at<Vec2>(Aov::Motion, 0, 3), Vec2{});
    EXPECT_EQ(stage().scene().geometry().bvh().counts().blasBuilds, 2);
    EXPECT_EQ(stage().scene().geometry().bvh().counts().blasRefits, 0);
}

TEST_P(UsdLights, RestirCarriesItsHistoryAcrossFramesWhileTheCameraAndALightMove) {
    // The tree cannot tell which of these lamps is the one that is linked to the floor, and history can.
    std::string prims =
        square("Floor", "float3 xformOp:scale = (9, 9, 1)\nuniform token[] xformOpOrder = [\"xformOp:scale\"]");
    const auto moving = [](const char* from, const char* to) {
        return fmt::format(
            "double3 xformOp:translate.timeSamples = {{0: ({}), 16: ({})}}\n"
            "uniform token[] xformOpOrder = [\"xformOp:translate\"]\n",
            from, to);
    };
    for (int lamp = 0; lamp < 40; ++lamp) {
        prims += fmt::format("def SphereLight \"L{}\" {{\nfloat inputs:intensity = 9000\n{}{}}}\n", lamp,
                             moving("0, 0, 30", "3, 0, 30"),
                             lamp == 7 ? "" : "uniform bool collection:lightLink:includeRoot = 0\n");
    }
    open(prims + "def Camera \"Dolly\" {\n" + moving("0, 0, 10", "0.5, 0, 10") + "}");
    stage().setView({"/Dolly", usd::Size{kSide, kSide}});
    stage().options().mode = "restir";
    stage().options().samples = 1;
    const auto litShareAt = [&](int frame) {
        stage().setFrame(frame);
        const usd::Image shown = stage().render(std::array{Aov::Color});
        return static_cast<double>(
                   std::ranges::count_if(shown.get<Vec4>(Aov::Color), [](Vec4 pixel) { return pixel.x > 0; })) /
               (kSide * kSide);
    };
    EXPECT_LT(litShareAt(0), 0.2);
    for (int frame = 1; frame < 16; ++frame) litShareAt(frame);
    EXPECT_GT(litShareAt(16), 0.8);
}

}  // namespace
}  // namespace rayloom::test
