// One property of the flat scene each, read back from the device. A plausible picture would hide these faults.
#include "support/scenes.h"
#include "support/usd.h"

namespace rayloom::test {
namespace {

class Upload : public WithStage {
protected:
    template <class T> std::vector<T> read(const T* data, size_t count) {
        return download(stage().scene().device(), data, count);
    }
    template <class T> T read(const T* data) { return read(data, 1).front(); }
    std::vector<ObjectRecord> objects() { return read(flat().geometry.objects.data(), flat().geometry.objects.size()); }
    MeshRecord meshOf(const ObjectRecord& object) { return read(flat().geometry.meshes + indexOf(object.mesh)); }
    BindingRecord lookOf(const ObjectRecord& object) { return read(flat().bindings + indexOf(object.binding)); }
    MaterialId materialIdOf(const ObjectRecord& object, uint32_t subset = 0) {
        return read(flat().materialIds + lookOf(object).materials.first + subset);
    }
    Material materialOf(const ObjectRecord& object, uint32_t subset = 0) {
        return read(flat().materials + indexOf(materialIdOf(object, subset)));
    }

    const std::string red = material("Red", "color3f inputs:diffuseColor = (1, 0, 0)");
    const std::string blue = material("Blue", "color3f inputs:diffuseColor = (0, 0, 1)");
};
ON_EACH_DEVICE(Upload);

TEST_P(Upload, VertexAndIndexBytesAreThoseOfTheFile) {
    open(square("A") + square("B",
                              "point3f[] points = [(0.1, 0.2, 0.3), (4, -5, 6), (7.5, 8, 9), (-1e-3, 11, 2)]\nint[] "
                              "faceVertexIndices = [1, 2, 3, 0]" +
                                  translate(5, 0)));
    const MeshRecord mesh = meshOf(objects().at(1));
    EXPECT_EQ(mesh.firstPoint, 4);
    EXPECT_EQ(read(reinterpret_cast<const float*>(flat().geometry.points + mesh.firstPoint), 12),
              (std::vector<float>{0.1F, 0.2F, 0.3F, 4, -5, 6, 7.5F, 8, 9, -1e-3F, 11, 2}));
    EXPECT_EQ(read(reinterpret_cast<const uint32_t*>(flat().geometry.triangles + mesh.firstTriangle), 6),
              (std::vector<uint32_t>{1, 2, 3, 1, 3, 0}));
}

TEST_P(Upload, MatricesAreRowsForColumnVectors) {
    // Turned a quarter about Z and then moved, which is not the same as moved and then turned.
    const std::string ops =
        "double3 xformOp:translate = (1, 2, 3)\nfloat xformOp:rotateZ = 90\nuniform token[] xformOpOrder = "
        "[\"xformOp:translate\", \"xformOp:rotateZ\"]\n";
    open(square("A", ops) + "def RectLight \"Light\" {\nfloat inputs:width = 2\nfloat inputs:height = 2\n" + ops + "}");
    const std::array<float, 12> expected{0, -1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3};
    for (const Affine& transform :
         {objects().at(0).objectToWorld, read(flat().lights.emitters.analytic.data()).toWorld}) {
        for (size_t i = 0; i < expected.size(); ++i)
            EXPECT_NEAR((std::bit_cast<std::array<float, 12>>(transform)[i]), expected[i], 1e-7) << i;
    }
}

TEST_P(Upload, TwoObjectsShareOneMaterialAndSoDoEqualMaterials) {
    open(red + material("AlsoRed", "color3f inputs:diffuseColor = (1, 0, 0)") + square("A", binding("Red")) +
         square("B", binding("Red")) + square("C", binding("AlsoRed")));
    ASSERT_EQ(objects().size(), 3);
    EXPECT_EQ(stage().scene().materials().count(), 1);
    for (const ObjectRecord& object : objects()) EXPECT_EQ(materialIdOf(object), materialIdOf(objects()[0]));
    EXPECT_EQ(materialOf(objects()[0]).inputs.diffuse, (Vec3{1, 0, 0}));
    EXPECT_NE(lookOf(objects()[0]).prim, lookOf(objects()[1]).prim);
}

TEST_P(Upload, TwoSubsetsOfOneMeshKeepTheirOwnMaterials) {
    const auto subset = [](const std::string& name, int face) {
        return fmt::format(
            "def GeomSubset \"{}\" (prepend apiSchemas = [\"MaterialBindingAPI\"]) {{\nuniform token elementType = "
            "\"face\"\n"
            "uniform token familyName = \"materialBind\"\nint[] indices = [{}]{}}}\n",
            name, face, binding(name));
    };
    open(red + blue + R"(def Mesh "Strip" {
        uniform token subdivisionScheme = "none"
        int[] faceVertexCounts = [3, 4, 3]
        int[] faceVertexIndices = [0, 1, 2, 1, 3, 4, 2, 3, 5, 4]
        point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (2, 0, 0), (2, 1, 0), (3, 0, 0)]
    )" + subset("Red", 2) +
         subset("Blue", 1) + "}");
    ASSERT_EQ(objects().size(), 1);
    const ObjectRecord object = objects()[0];
    const std::vector<TriangleSource> sources = read(flat().geometry.sources + meshOf(object).firstSource, 4);
    const std::array<Vec3, 4> colors{{{0.18F, 0.18F, 0.18F}, {0, 0, 1}, {0, 0, 1}, {1, 0, 0}}};
    for (size_t triangle = 0; triangle < colors.size(); ++triangle) {
        EXPECT_EQ(sources[triangle].face, (triangle + 1) / 2);
        EXPECT_EQ(materialOf(object, sources[triangle].subset).inputs.diffuse, colors[triangle]);
    }
}

TEST_P(Upload, AnInstancerGivesARecordForEachInstanceOfOneMeshAndOneTree) {
    open(R"(def PointInstancer "Scatter" {
        rel prototypes = [</Scatter/Tile>]
        int[] protoIndices = [0, 0, 0]
        point3f[] positions = [(0, 0, 0), (3, 0, 0), (0, 5, 0)]
        float3[] scales = [(1, 1, 1), (2, 2, 2), (3, 3, 3)]
    )" + translate(100, 0) +
         square("Tile", translate(0, 0, 1)) + "}");
    ASSERT_EQ(objects().size(), 3);
    // The prototype's own transform comes first, so the instance's scale applies to it.
    const std::array<Vec3, 3> origins{{{100, 0, 1}, {103, 0, 2}, {100, 5, 3}}};
    const std::vector<bvh::Instance> instances = read(flat().bvh.instances, 3);
    for (uint32_t i = 0; i < 3; ++i) {
        const Vec3 origin = origins[i] - flat().bvh.origin;
        EXPECT_EQ(objects()[i].objectToWorld.origin(), origin);
        EXPECT_EQ(objects()[i].instance, i);
        EXPECT_EQ(objects()[i].mesh, objects()[0].mesh);
        EXPECT_EQ(instances[i].root, instances[0].root);
        EXPECT_TRUE(isNear(instances[i].worldToBlas.point(origin), {}, 1e-5));
    }
    EXPECT_EQ(stage().scene().geometry().bvh().counts().blasBuilds, 1);
}

TEST_P(Upload, TexturesAreBoundBySlotOnceForEachFileAndColourSpace) {
    writePng("map.png", 1, 3, {128, 64, 255});
    open(material("M", R"(color3f inputs:diffuseColor.connect = </M/Texture.outputs:rgb>
                          normal3f inputs:normal.connect = </M/Texture.outputs:rgb>
                          float inputs:metallic.connect = </M/Texture.outputs:b>
                          float inputs:roughness.connect = </M/Texture.outputs:g>)",
                  textureNodes("M", "map.png")) +
         material("N", "color3f inputs:emissiveColor.connect = </N/Texture.outputs:rgb>",
                  textureNodes("N", "./map.png")) +
         square("A", binding("M")) + square("B", binding("N")));
    const Material first = materialOf(objects().at(0));
    const auto spaceOf = [&](Input input) {
        return read(flat().textures + indexOf(first.map(input).texture)).colorSpace;
    };
    EXPECT_EQ(stage().scene().textures().count(), 2);
    EXPECT_EQ(spaceOf(Input::Diffuse), ColorSpace::Srgb);
    for (const Input input : {Input::Normal, Input::Metallic, Input::Roughness})
        EXPECT_EQ(spaceOf(input), ColorSpace::Linear);
    EXPECT_EQ(first.map(Input::Metallic).channel, Channel::Blue);
    EXPECT_EQ(first.map(Input::Roughness).channel, Channel::Green);
    EXPECT_FALSE(first.isMapped(Input::Emissive));
    EXPECT_EQ(materialOf(objects().at(1)).map(Input::Emissive).texture, first.map(Input::Diffuse).texture);

    const TextureRecord texture = read(flat().textures + indexOf(first.map(Input::Diffuse).texture));
    EXPECT_EQ(read(static_cast<const uint8_t*>(texture.texels), 4), (std::vector<uint8_t>{128, 64, 255, 255}));
}

TEST_P(Upload, LightsBecomeKindsAndTheDomeIsKeptApart) {
    open(R"(def CylinderLight "A" {}
            def DiskLight "B" {}
            def DistantLight "C" {}
            def DomeLight "D" {
                color3f inputs:color = (1, 2, 3)
            }
            def RectLight "E" {}
            def SphereLight "F" {}
            def SphereLight "G" {
                float inputs:radius = 0
                bool inputs:normalize = 1
            }
            def PluginLight "Odd" {})");
    std::vector<LightKind> kinds;
    for (const LightRecord& light :
         read(flat().lights.emitters.analytic.data(), flat().lights.emitters.analytic.size()))
        kinds.push_back(light.kind);
    using enum LightKind;
    EXPECT_EQ(kinds, (std::vector{Cylinder, Disk, Distant, Rect, Sphere, Point}));
    ASSERT_EQ(flat().lights.environments.size(), 1);
    EXPECT_EQ(read(flat().lights.environments.data()).radiance, (Vec3{1, 2, 3}));
    EXPECT_TRUE(warnsOnce({"/Odd", "skipped"}));
}

TEST_P(Upload, AHitLeadsToItsPrimAndItsMaterial) {
    open(red + blue + square("A", binding("Red") + translate(-3, 0)) + square("B", binding("Red")) +
         square("C", binding("Blue") + translate(3, 0)));
    const std::vector<Hit> hits = intersect(
        stage().scene(),
        std::array{Ray{{3, 0, 1}, 0, {0, 0, -1}}, Ray{{0, 0, 1}, 0, {0, 0, -1}}, Ray{{-3, 0, 1}, 0, {0, 0, -1}}});
    std::vector<std::string> names;
    for (const Hit& hit : hits) {
        const ObjectRecord object = objects().at(indexOf(hit.object));
        names.push_back(stage().objectPaths().at(lookOf(object).prim) +
                        *stage().materialPaths().at(indexOf(materialIdOf(object))).begin());
    }
    EXPECT_EQ(names, (std::vector<std::string>{"/C/Blue", "/B/Red", "/A/Red"}));
}

}  // namespace
}  // namespace rayloom::test
