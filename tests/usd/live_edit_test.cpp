// Edits of an open stage, which reach the delegate through Hydra as they do in usdview.
#include <pxr/usd/usd/stage.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/pointInstancer.h>
#include <pxr/usd/usdGeom/xformCommonAPI.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include "support/usd.h"

namespace rayloom::test {
namespace {

using namespace pxr;

class LiveEdits : public WithStage {
protected:
    void openEditable() {
        for (const auto& [file, red] : {std::pair{"a.png", 255}, {"b.png", 30}})
            writePng(file, 2, 3, {static_cast<uint16_t>(red), 90, 0, 0, 90, 200});
        std::string prims =
            material("M0", "color3f inputs:diffuseColor = (0.8, 0.1, 0.1)\ncolor3f inputs:emissiveColor = (0, 0, 0)") +
            material("M1", "color3f inputs:diffuseColor.connect = </M1/Texture.outputs:rgb>",
                     textureNodes("M1", "a.png")) +
            material("M2", "float inputs:metallic = 1") +
            "def DomeLight \"Sky\" {}\ndef SphereLight \"Lamp\" {\nfloat inputs:intensity = 40" + translate(5, 5, 6) +
            R"(}
                            def PointInstancer "Scatter" {
                                rel prototypes = [</Scatter/Tile>]
                                int[] protoIndices = [0]
                                point3f[] positions = [(0, 0, -3)]
                            )" +
            square("Tile", binding("M1")) + "}";
        for (; nextName < 5; ++nextName) {
            const auto step = static_cast<float>(nextName);
            prims += square(fmt::format("P{}", nextName), binding(fmt::format("M{}", nextName % 3)) +
                                                              translate(1.4F * step - 3, 0.3F * step, 0.37F * step));
            meshes.emplace_back(fmt::format("/P{}", nextName));
        }
        open(prims);
        render();
        // A second stage on the same layer: what it authors, the first one sees.
        usd = UsdStage::Open((folder / "stage.usda").string());
    }

    void TearDown() override {
        usd.Reset();
        WithStage::TearDown();
    }

    GfVec3f point(float reach) {
        const Vec3 p = random.point(reach);
        return {p.x, p.y, p.z};
    }

    template <class T> void set(const char* path, const T& value) const {
        ASSERT_TRUE(usd->GetAttributeAtPath(SdfPath(path)).Set(value));
    }
    void move(const UsdPrim& prim) { UsdGeomXformCommonAPI(prim).SetTranslate(GfVec3d(point(3))); }
    void rebind(const UsdPrim& prim) {
        UsdShadeMaterialBindingAPI::Apply(prim).Bind(
            UsdShadeMaterial::Get(usd, SdfPath(fmt::format("/M{}", random.below(3)))));
    }

    void deform(const UsdGeomMesh& mesh) {
        VtVec3fArray points;
        mesh.GetPointsAttr().Get(&points);
        for (GfVec3f& each : points) each += point(0.15F);
        mesh.GetPointsAttr().Set(points);
    }

    void retopologise(const UsdGeomMesh& mesh) {
        const VtIntArray counts(1 + random.below(3), 3);
        VtIntArray indices;
        for (size_t corner = 0; corner < 3 * counts.size(); ++corner)
            indices.push_back(static_cast<int>(corner / 3 + corner % 3));
        VtVec3fArray points(counts.size() + 2);
        for (GfVec3f& each : points) each = point(2);
        mesh.GetFaceVertexCountsAttr().Set(counts);
        mesh.GetFaceVertexIndicesAttr().Set(indices);
        mesh.GetPointsAttr().Set(points);
    }

    void editAtRandom() {
        const size_t chosen = random.below(meshes.size());
        const UsdGeomMesh mesh = UsdGeomMesh::Get(usd, meshes[chosen]);
        switch (random.below(12)) {
        case 0: return move(mesh.GetPrim());
        case 1: return deform(mesh);
        case 2: return retopologise(mesh);
        case 3: return rebind(mesh.GetPrim());
        case 4: return mesh.ComputeVisibility() == UsdGeomTokens->invisible ? mesh.MakeVisible() : mesh.MakeInvisible();
        case 5: return retopologise(UsdGeomMesh::Define(usd, meshes.emplace_back(fmt::format("/P{}", nextName++))));
        case 6:
            if (meshes.size() > 2 && usd->RemovePrim(meshes[chosen]))
                meshes.erase(meshes.begin() + static_cast<ptrdiff_t>(chosen));
            return;
        case 7: set("/Lamp.inputs:intensity", random.between(0, 90)); return move(usd->GetPrimAtPath(SdfPath("/Lamp")));
        case 8: return set("/M1/Texture.inputs:file", SdfAssetPath(random.below(2) == 0 ? "a.png" : "b.png"));
        case 9: return set("/M0/Surface.inputs:emissiveColor", GfVec3f(0, static_cast<float>(random.below(2)), 0));
        case 10:
            mesh.CreatePurposeAttr().Set(random.below(2) == 0 ? UsdGeomTokens->guide : UsdGeomTokens->render);
            return;
        default:
            VtVec3fArray positions(random.below(4));
            for (GfVec3f& each : positions) each = point(3);
            set("/Scatter.protoIndices", VtIntArray(positions.size(), 0));
            set("/Scatter.positions", positions);
        }
    }

    size_t blasBuilds() { return stage().scene().geometry().bvh().counts().blasBuilds; }

    UsdStageRefPtr usd;
    SdfPathVector meshes;
    int nextName = 0;
    Random random{40};
};
ON_EACH_DEVICE(LiveEdits);

TEST_P(LiveEdits, AfterEachRandomEditThePictureIsThatOfAFreshLoad) {
    openEditable();
    for (int step = 0; step < 80; ++step) {
        editAtRandom();
        const usd::Image& live = render(8);
        usd::Stage fresh(folder / "stage.usda");
        fresh.options() = stage().options();
        fresh.setView({.size = usd::Size{kSide, kSide}});
        const usd::Image expected = fresh.render(std::array{Aov::Color, Aov::Depth, Aov::Albedo});

        size_t differing = 0;
        Vec3 liveSum{};
        Vec3 freshSum{};
        for (size_t i = 0; i < size_t{kSide} * kSide; ++i) {
            const auto depth = [&](const usd::Image& of) { return min(of.get<float>(Aov::Depth)[i], 99.0F); };
            differing += std::fabs(depth(live) - depth(expected)) > 1e-3 ||
                                 !isNear(live.get<Vec3>(Aov::Albedo)[i], expected.get<Vec3>(Aov::Albedo)[i], 1e-3)
                             ? 1
                             : 0;
            liveSum += live.get<Vec4>(Aov::Color)[i].xyz();
            freshSum += expected.get<Vec4>(Aov::Color)[i].xyz();
        }
        ASSERT_LE(differing, 1) << "step " << step;
        // The two scenes may number their emitters differently, which changes the noise.
        ASSERT_TRUE(isNear(liveSum / freshSum, {1, 1, 1}, 0.003)) << "step " << step;
        // Hidden prims keep their materials, but nothing else may.
        ASSERT_LE(stage().scene().materials().count(),
                  fresh.scene().materials().count() + meshes.size() + 1 - fresh.scene().geometry().counts().meshes)
            << "step " << step;
    }
}

TEST_P(LiveEdits, EditsThatArriveWhileSamplesAreAddedLeaveNothingOfTheOldPicture) {
    openEditable();
    stage().options().samples = 1 << 20;
    for (int step = 0; step < 60; ++step) {
        // Hydra syncs the prims before the pass stops the render thread, as it does in usdview.
        stage().render(std::array{Aov::Color}, [&](double) {
            editAtRandom();
            stage().update();
            return false;
        });
    }
    for (const SdfPath& mesh : meshes) usd->RemovePrim(mesh);
    for (const char* path : {"/Scatter", "/Lamp"}) usd->RemovePrim(SdfPath(path));
    for (const Vec4 color : render(2).get<Vec4>(Aov::Color)) ASSERT_EQ(color, (Vec4{1, 1, 1, 0}));
}

TEST_P(LiveEdits, AMovedObjectShowsAtOnceLeavesNoGhostAndKeepsItsId) {
    openEditable();
    const auto id = at<uint32_t>(Aov::Prim, -3.5F, 0);
    UsdGeomXformCommonAPI(usd->GetPrimAtPath(meshes[0])).SetTranslate({2.5, -2.5, 0});
    render();
    EXPECT_EQ(at<Vec4>(Aov::Color, -3.5F, 0).w, 0);
    EXPECT_EQ(at<Vec4>(Aov::Color, 2.5F, -2.5F).w, 1);
    EXPECT_EQ(at<uint32_t>(Aov::Prim, 2.5F, -2.5F), id);
}

TEST_P(LiveEdits, OnlyNewTopologyBuildsATreeForAMesh) {
    openEditable();
    const size_t before = blasBuilds();
    const UsdGeomMesh mesh = UsdGeomMesh::Get(usd, meshes[0]);
    const std::vector<std::function<void()>> edits{
        [&] { move(mesh.GetPrim()); },
        [&] { set("/M0/Surface.inputs:diffuseColor", GfVec3f(0, 1, 0)); },
        [&] { UsdShadeMaterialBindingAPI(mesh).Bind(UsdShadeMaterial::Get(usd, SdfPath("/M1"))); },
        [&] { mesh.MakeInvisible(); },
        [&] { mesh.MakeVisible(); },
        [&] { set("/Scatter.positions", VtVec3fArray{{1, 1, 1}}); },
        [&] { deform(mesh); }};
    for (const auto& edit : edits) {
        const uint64_t version = stage().scene().version();
        edit();
        render();
        EXPECT_GT(stage().scene().version(), version) << "edit " << &edit - edits.data();
        EXPECT_EQ(blasBuilds(), before) << "edit " << &edit - edits.data();
    }
    EXPECT_EQ(stage().scene().geometry().bvh().counts().blasRefits, 1);
    retopologise(mesh);
    render();
    EXPECT_EQ(blasBuilds(), before + 1);
}

TEST_P(LiveEdits, AChangeOfDeviceLoadsTheSceneAgainAndABadOneIsAnError) {
    openEditable();
    const HostBytes faces = picture.outputs.at(Aov::Face);
    stage().options().device = "cuda:999";
    EXPECT_THROW(render(), Error);
    stage().options().device = GetParam() == "cpu" ? "auto" : "cpu";
    EXPECT_EQ(render().outputs.at(Aov::Face), faces);
    EXPECT_EQ(blasBuilds(), 6);
}

}  // namespace
}  // namespace rayloom::test
