#include "support/usd.h"

namespace rayloom::test {
namespace {

using UsdGeometry = WithStage;
ON_EACH_DEVICE(UsdGeometry);

std::string colors(const std::string& values, const std::string& interpolation) {
    return fmt::format("\ncolor3f[] primvars:displayColor = [{}] (interpolation = \"{}\")\n", values, interpolation);
}

std::string cubeCage(const std::string& body) {
    return R"(def Mesh "Cage" {
        int[] faceVertexCounts = [4, 4, 4, 4, 4, 4]
        int[] faceVertexIndices = [0, 2, 3, 1, 4, 5, 7, 6, 0, 1, 5, 4, 2, 6, 7, 3, 0, 4, 6, 2, 1, 3, 7, 5]
        point3f[] points = [(-3, -3, -3), (3, -3, -3), (-3, 3, -3), (3, 3, -3), (-3, -3, 3), (3, -3, 3), (-3, 3, 3), (3, 3, 3)]
    )" + body +
           "\n}";
}

TEST_P(UsdGeometry, AConcaveFaceCoversItsOwnAreaFromAnyFirstCorner) {
    for (const char* indices : {"0, 1, 2, 3", "1, 2, 3, 0"}) {
        open(square(
            "Dart",
            fmt::format(
                "point3f[] points = [(4, 0, 0), (1, 1, 0), (0, 4, 0), (0, 0, 0)]\nint[] faceVertexIndices = [{}]",
                indices)));
        render();
        EXPECT_FALSE(covers(1.5F, 1.5F));
        EXPECT_TRUE(covers(2, 0.3F) && covers(0.3F, 2));
    }
    open(R"(def Mesh "Comb" {
        int[] faceVertexCounts = [12]
        int[] faceVertexIndices = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
        point3f[] points = [(-3, -1, 0), (2, -1, 0), (2, 3, 0), (1, 3, 0), (1, 0, 0), (0, 0, 0), (0, 3, 0), (-1, 3, 0), (-1, 0, 0), (-2, 0, 0), (-2, 3, 0), (-3, 3, 0)]
    })");
    EXPECT_EQ(std::ranges::count(render().get<uint32_t>(Aov::Face), 0), (5 + 3 * 3) * 64);
}

TEST_P(UsdGeometry, AnOutlineOfManyCornersIsFilledExactly) {
    constexpr int kCorners = 60'000;
    Random random(3);
    std::string points;
    std::string indices;
    for (int i = 0; i < kCorners; ++i) {
        const float turns = static_cast<float>(i) / kCorners;
        const Vec2 point = onCircle(turns) * (2.5F + onCircle(7 * turns).y + 0.002F * random.between(0, 1));
        points += fmt::format("({}, {}, 0),", point.x, point.y);
        indices += fmt::format("{},", i);
    }
    open(square("Coast",
                fmt::format("int[] faceVertexCounts = [{}]\nint[] faceVertexIndices = [{}]\npoint3f[] points = [{}]",
                            kCorners, indices, points)))
        .update();
    const Mesh& mesh = stage().scene().geometry().mesh(MeshId{0});
    double area = 0;
    for (uint32_t i = 0; i < mesh.triangleCount(); ++i) area += length(mesh.areaVector(i));
    EXPECT_NEAR(area, kPi * (rayloom::square(2.501) + 0.5), 1e-3);
}

TEST_P(UsdGeometry, HolesAreLeftOutAndUniformValuesStayWithTheirFaces) {
    open(R"(def Mesh "Strip" {
        int[] faceVertexCounts = [4, 4, 4]
        int[] faceVertexIndices = [0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 7, 6]
        int[] holeIndices = [1]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0), (0, 1, 0), (1, 1, 0), (2, 1, 0), (3, 1, 0)]
    )" + colors("(1, 0, 0), (0, 1, 0), (0, 0, 1)", "uniform") +
         "}");
    for (const int level : {0, 2}) {
        stage().options().refineLevel = level;
        render();
        EXPECT_FALSE(covers(1.5F, 0.5F));
        EXPECT_EQ(albedoAt(2.5F, 0.5F), (Vec3{0, 0, 1}));
        EXPECT_EQ(at<uint32_t>(Aov::Face, 2.5F, 0.5F), 2);
    }
}

TEST_P(UsdGeometry, OrientationTurnsTheFrontRoundAndAMirrorDoesNot) {
    const std::string left = "uniform token orientation = \"leftHanded\"";
    const auto mirror = [](float x) {
        return fmt::format(
            "\nmatrix4d xformOp:transform = ((-1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), ({}, 0, 0, 1))\nuniform "
            "token[] xformOpOrder = [\"xformOp:transform\"]",
            x);
    };
    open(square("A", translate(-3, 0)) + square("B", left + translate(-1, 0)) + square("C", mirror(1)) +
         square("D", left + mirror(3)));
    render();
    for (const auto& [x, z] : {std::pair{-3.0F, 1}, {-1.0F, -1}, {1.0F, 1}, {3.0F, -1}})
        EXPECT_EQ(at<Vec3>(Aov::Normal, x, 0).z, z) << x;
}

TEST_P(UsdGeometry, EachInterpolationGivesTheSameRampIndexedOrNot) {
    const std::string ramp = "(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)";
    const std::string indexed = "(0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)";
    const std::string indices = "int[] primvars:displayColor:indices = [3, 2, 1, 0]\n";
    for (const std::string& primvar :
         {colors(ramp, "vertex"), colors(ramp, "varying"), colors(ramp, "faceVarying"),
          colors(indexed, "vertex") + indices,
          colors(indexed, "faceVarying") + indices + "uniform token orientation = \"leftHanded\""}) {
        open(square("A", primvar + "\nuniform token subdivisionScheme = \"bilinear\""));
        for (const int level : {0, 2}) {
            stage().options().refineLevel = level;
            render();
            EXPECT_TRUE(isNear(albedoAt(0.5625F, -0.4375F), {0.78125F, 0.28125F, 0}, 1e-5)) << primvar << level;
        }
    }
    open(square("A", colors("(0.1, 0.2, 0.3)", "constant")));
    render();
    EXPECT_EQ(albedoAt(0, 0), (Vec3{0.1F, 0.2F, 0.3F}));
}

TEST_P(UsdGeometry, DisplayOpacityIsCoverage) {
    open(square("A", "float[] primvars:displayOpacity = [0.25]"));
    render(256);
    float covered = 0;
    for (const Vec4 pixel : picture.get<Vec4>(Aov::Color)) covered += pixel.w;
    EXPECT_NEAR(covered / 256, 0.25, 0.01);
}

TEST_P(UsdGeometry, ImplicitShapesAreDrawnAtTheirSize) {
    for (const auto& [type, top] : {std::pair{"Cube", 1.0F},
                                    {"Sphere", 1.0F},
                                    {"Cylinder", 1.0F},
                                    {"Cone", 0.85F},
                                    {"Capsule", 1.0F},
                                    {"Plane", 0.0F}}) {
        open(fmt::format("def {} \"Shape\" {{}}", type));
        render();
        EXPECT_NEAR(heightAt(0, 0), top, 0.06) << type;
    }
}

TEST_P(UsdGeometry, SubdivisionNearsTheLimitSurfaceAndCreasesHoldTheCage) {
    open(cubeCage(""));
    stage().options().refineLevel = 5;
    render();
    // The middle of a face of Catmull and Clark's cube lies at 68/81 of its half width.
    EXPECT_NEAR(heightAt(0, 0), 3 * 68.0 / 81, 0.005);
    EXPECT_FALSE(covers(2.5F, 2.5F));

    open(
        cubeCage("int[] creaseIndices = [0, 1, 3, 2, 0, 4, 5, 7, 6, 4, 1, 5, 3, 7, 2, 6]\nint[] creaseLengths = [10, "
                 "2, 2, 2]\nfloat[] creaseSharpnesses = [10, 10, 10, 10]"));
    stage().options().refineLevel = 3;
    render();
    EXPECT_FLOAT_EQ(heightAt(2.9F, 2.9F), 3);
    EXPECT_TRUE(isNear(at<Vec3>(Aov::Normal, 2.9F, 2.9F), {0, 0, 1}, 1e-6));
}

TEST_P(UsdGeometry, ADeformingCageIsRefinedOnceAtOneLevel) {
    open(cubeCage(R"(point3f[] points.timeSamples = {
        1: [(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1), (-1, -1, 1), (1, -1, 1), (-1, 1, 1), (1, 1, 1)],
        9: [(-1, -1, -1), (1, -1, -1), (-1, 1, -1), (1, 1, -1), (-1, -1, 1.4), (1, -1, 1.4), (-1, 1, 1.4), (1, 1, 1.4)]})"),
         "startTimeCode = 1\nendTimeCode = 9");
    const size_t triangles = stage().scene().geometry().counts().triangles;
    for (const int frame : {1, 5, 9}) {
        stage().setFrame(frame);
        render();
        const float half = 1 + 0.025F * static_cast<float>(frame - 1);
        EXPECT_NEAR(heightAt(0, 0), half - 1 + 0.8395 * half, 0.03);
        EXPECT_EQ(stage().scene().geometry().counts().triangles, triangles);
    }
    EXPECT_EQ(stage().refinementCount(), 1);
}

TEST_P(UsdGeometry, ASkinnedMeshFollowsItsJointAndBlendShapeAndItsNormalsTurn) {
    open(R"(def SkelRoot "Rig" {
        def Skeleton "Bones" (prepend apiSchemas = ["SkelBindingAPI"]) {
            uniform token[] joints = ["Joint"]
            uniform matrix4d[] bindTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
            uniform matrix4d[] restTransforms = [((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))]
            rel skel:animationSource = </Rig/Motion>
        }
        def SkelAnimation "Motion" {
            uniform token[] joints = ["Joint"]
            uniform token[] blendShapes = ["Lift"]
            float3[] translations = [(0, 0, 0)]
            half3[] scales = [(1, 1, 1)]
            quatf[] rotations.timeSamples = {0: [(1, 0, 0, 0)], 1: [(0.70710678, 0, -0.70710678, 0)]}
            float[] blendShapeWeights.timeSamples = {1: [0], 2: [0.5]}
        }
        def Mesh "Skin" (prepend apiSchemas = ["SkelBindingAPI"]) {
            int[] faceVertexCounts = [4]
            int[] faceVertexIndices = [0, 1, 2, 3]
            point3f[] points = [(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)]
            normal3f[] normals = [(1, 0, 0), (1, 0, 0), (1, 0, 0), (1, 0, 0)]
            uniform token subdivisionScheme = "none"
            int[] primvars:skel:jointIndices = [0, 0, 0, 0] (interpolation = "vertex")
            float[] primvars:skel:jointWeights = [1, 1, 1, 1] (interpolation = "vertex")
            uniform token[] skel:blendShapes = ["Lift"]
            rel skel:blendShapeTargets = </Rig/Skin/Lift>
            rel skel:skeleton = </Rig/Bones>
            def BlendShape "Lift" {
                uniform vector3f[] offsets = [(4, 0, 0), (4, 0, 0), (4, 0, 0), (4, 0, 0)]
            }
        }
    })");
    render();
    EXPECT_FALSE(covers(0.5F, 0));
    for (const auto& [frame, height] : {std::pair{1, 0}, {2, 2}}) {
        stage().setFrame(frame);
        render();
        EXPECT_NEAR(heightAt(0.5F, 0), height, 1e-4);
        EXPECT_TRUE(isNear(at<Vec3>(Aov::Normal, 0.5F, 0), {0, 0, 1}, 1e-4));
    }
}

TEST_P(UsdGeometry, PointsAreSpheresOfTheirWidthAndColourThatShareOneMesh) {
    open("def Points \"Cloud\" {\npoint3f[] points = [(-2, 0, 0), (2, 0, 1)]\nfloat[] widths = [1, 3]" +
         colors("(1, 0, 0), (0, 1, 0)", "vertex") + "}");
    render();
    EXPECT_NEAR(heightAt(-2, 0), 0.5, 0.02);
    EXPECT_NEAR(heightAt(2, 0), 2.5, 0.02);
    EXPECT_EQ(albedoAt(2, 0), (Vec3{0, 1, 0}));
    EXPECT_EQ(stage().scene().geometry().counts().meshes, 1);
}

TEST_P(UsdGeometry, CurvesFollowTheirBasis) {
    // Over the control points (-3, 0), (-1, 3), (1, 3) and (3, 0), each basis has its own height in the middle.
    for (const auto& [basis, middle] : {std::pair{"bezier", 2.25F}, {"bspline", 2.875F}, {"catmullRom", 3.375F}}) {
        open(fmt::format(R"(def BasisCurves "Hair" {{
            uniform token basis = "{}"
            int[] curveVertexCounts = [4]
            point3f[] points = [(-3, 0, 0), (-1, 3, 0), (1, 3, 0), (3, 0, 0)]
            float[] widths = [0.5] (interpolation = "constant")
        }})",
                         basis));
        render();
        EXPECT_TRUE(covers(0, middle + 0.1F) && covers(0, middle - 0.1F)) << basis;
        EXPECT_FALSE(covers(0, middle + 0.35F) || covers(0, middle - 0.35F)) << basis;
    }
    open(R"(def BasisCurves "Ribbons" {
        uniform token type = "linear"
        int[] curveVertexCounts = [2, 2]
        point3f[] points = [(-3, 2, 0), (3, 2, 0), (-3, -2, 1), (3, -2, 1)]
        float[] widths = [0, 2, 1, 1] (interpolation = "varying")
        normal3f[] normals = [(0, 0, 1)] (interpolation = "constant")
    )" + colors("(1, 0, 0), (0, 0, 1)", "uniform") +
         "}");
    render();
    EXPECT_TRUE(covers(2.8F, 2.8F) && !covers(-2, 2.8F));
    EXPECT_FLOAT_EQ(heightAt(0, -2), 1);
    EXPECT_EQ(albedoAt(0, -2), (Vec3{0, 0, 1}));
}

TEST_P(UsdGeometry, OnlyVisiblePrimsOfTheDefaultAndRenderPurposesAreDrawn) {
    const auto purpose = [](const char* name) { return fmt::format("uniform token purpose = \"{}\"", name); };
    open(square("A", purpose("render") + translate(-3, 0)) + square("B", purpose("proxy") + translate(-1, 0)) +
         square("C", purpose("guide") + translate(1, 0)) + "def Xform \"Hidden\" {\ntoken visibility = \"invisible\"" +
         square("D", translate(3, 0)) + "}");
    render();
    EXPECT_EQ(primAt(-3, 0), "/A");
    EXPECT_FALSE(covers(-1, 0) || covers(1, 0) || covers(3, 0));
}

TEST_P(UsdGeometry, ADrawModeReplacesAModel) {
    open(R"(def Xform "Model" (kind = "component"
                                prepend apiSchemas = ["GeomModelAPI"]) {
        uniform token model:drawMode = "cards"
        uniform token model:cardGeometry = "box"
        uniform bool model:applyDrawMode = 1
        float3[] extentsHint = [(-2, -2, -2), (2, 2, 2)]
    )" + square("Inside") +
         "}");
    render();
    EXPECT_NEAR(heightAt(1.5F, 1.5F), 2, 1e-3);
}

TEST_P(UsdGeometry, ABoundsDrawModeIsThinLinesAtAnyScale) {
    open(R"(def Xform "Model" (kind = "component"
                                prepend apiSchemas = ["GeomModelAPI"]) {
        uniform token model:drawMode = "bounds"
        uniform bool model:applyDrawMode = 1
        float3[] extentsHint = [(-2.0625, -2, -2), (2.0625, 2, 2)]
    })");
    render();
    EXPECT_TRUE(covers(2.06F, 0));
    EXPECT_FALSE(covers(1.9F, 0));
}

TEST_P(UsdGeometry, CurvesKeepTheirWidthUnderTheNameOfADrawModesLines) {
    open(R"(def BasisCurves "boundsCurves" {
        uniform token type = "linear"
        int[] curveVertexCounts = [2]
        point3f[] points = [(-3, 0, 0), (3, 0, 0)]
        float[] widths = [2] (interpolation = "constant")
    })");
    render();
    EXPECT_TRUE(covers(0, 0.7F));
}

TEST_P(UsdGeometry, AShapeScaledToNothingOnOneAxisIsFlatAndOnTwoIsGone) {
    const auto cube = [](const char* name, float x, const char* scale) {
        return fmt::format(
            "def Cube \"{}\" {{\ndouble3 xformOp:translate = ({}, 0, 1)\nfloat3 xformOp:scale = ({})\n"
            "uniform token[] xformOpOrder = [\"xformOp:translate\", \"xformOp:scale\"]\n}}\n",
            name, x, scale);
    };
    open(cube("Flat", -2, "1, 2, 0") + cube("Line", 2, "1, 0, 0"));
    render();
    EXPECT_NEAR(heightAt(-2, 1.5F), 1, 1e-4);
    EXPECT_EQ(std::ranges::count(picture.get<uint32_t>(Aov::Instance), 0), 16 * 32);
}

TEST_P(UsdGeometry, HalfFloatRotationsTurnInstances) {
    open(R"(def PointInstancer "I" {
        rel prototypes = [</I/Tile>]
        int[] protoIndices = [0]
        point3f[] positions = [(0, 0, 0)]
        quath[] orientations = [(0.7071, 0, 0, 0.7071)]
    )" + square("Tile", translate(3, 0)) +
         "}");
    render();
    EXPECT_TRUE(covers(0, 3));
    EXPECT_FALSE(covers(3, 0));
}

TEST_P(UsdGeometry, NestedInstancersMultiplySkipInvisibleIdsAndCarryPrimvars) {
    open(R"(def PointInstancer "Rows" {
        rel prototypes = [</Rows/Row>]
        int[] protoIndices = [0, 0, 0]
        int64[] ids = [10, 20, 30]
        int64[] invisibleIds = [20]
        point3f[] positions = [(0, -3, 0), (0, 0, 0), (0, 3, 0)]
        def PointInstancer "Row" {
            rel prototypes = [</Rows/Row/Tile>]
            int[] protoIndices = [0, 0]
            point3f[] positions = [(-2, 0, 0), (2, 0, 0)]
    )" + colors("(1, 0, 0), (0, 1, 0)", "vertex") +
         square("Tile") + "}\n}");
    render();
    EXPECT_FALSE(covers(2, 0));
    EXPECT_EQ(at<uint32_t>(Aov::Instance, 2, -3), 1);
    EXPECT_EQ(at<uint32_t>(Aov::Instance, -2, 3), 2);
    EXPECT_EQ(albedoAt(-2, 3), (Vec3{1, 0, 0}));
    EXPECT_EQ(albedoAt(2, 3), (Vec3{0, 1, 0}));
    EXPECT_EQ(stage().scene().geometry().counts().triangles, 2);
}

TEST_P(UsdGeometry, NativeInstancesShareAMeshAndInheritTheirOwnColours) {
    const auto instance = [](const char* name, float x, const char* color) {
        return fmt::format("def Xform \"{}\" (instanceable = true\nreferences = </Asset>) {{{}{}}}\n", name,
                           translate(x, 0), colors(color, "constant"));
    };
    open("class Xform \"Asset\" {" + square("Tile") + "}\n" + instance("Left", -2, "(1, 0, 0)") +
         instance("Right", 2, "(0, 0, 1)"));
    render();
    EXPECT_EQ(albedoAt(-2, 0), (Vec3{1, 0, 0}));
    EXPECT_EQ(albedoAt(2, 0), (Vec3{0, 0, 1}));
    EXPECT_EQ(primAt(-2, 0), "/Left/Tile");
    EXPECT_EQ(stage().scene().geometry().counts().meshes, 1);
}

TEST_P(UsdGeometry, AMalformedPrimGetsOneWarningAndTheRestIsDrawn) {
    struct Case {
        std::string body, cause;
        bool drawn;
    };
    for (const Case& each :
         {Case{"int[] faceVertexIndices = [0, 1, 2, 9]", "index 9", false},
          Case{"int[] faceVertexIndices = [0, 1, -1, 2]", "index -1", false},
          Case{"int[] faceVertexIndices = [0, 1, 2]", "adds up to 4", false},
          Case{"point3f[] points = []", "no points", false},
          Case{"normal3f[] normals = [(0, 0, 1), (0, 0, 1), (0, 0, 1)]", "3 values where 4", true},
          Case{colors("(1, 0, 0)", "uniform") + "int[] primvars:displayColor:indices = [5]", "index 5", true},
          Case{"int[] holeIndices = [7]", "holeIndices", true}, Case{"int[] points = [1, 2]", "no points", false},
          Case{"point3f[] points = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (nan, inf, 0)]", "not finite", true}}) {
        open(square("Bad", each.body) + square("Good", translate(3, 0)));
        render();
        EXPECT_TRUE(warnsOnce({"/Bad", each.cause}));
        EXPECT_EQ(covers(0.5F, -0.5F), each.drawn) << each.cause;
        EXPECT_EQ(primAt(3, 0), "/Good");
        EXPECT_TRUE(
            std::ranges::all_of(picture.get<float>(Aov::Color), [](float value) { return std::isfinite(value); }));
    }
}

TEST_P(UsdGeometry, WhatIsMissingOrUnsupportedIsNamed) {
    for (const auto& [prim, cause] : {std::pair{"def Xform \"Odd\" (references = @nowhere.usda@) {}", "nowhere.usda"},
                                      {"def Volume \"Odd\" {}", "volumes"},
                                      {"def FancyLight \"Odd\" {}", "FancyLight"}}) {
        open(prim + square("Good"));
        render();
        EXPECT_TRUE(warnsOnce({"/Odd", cause}));
        EXPECT_EQ(primAt(0, 0), "/Good");
    }
}

}  // namespace
}  // namespace rayloom::test
