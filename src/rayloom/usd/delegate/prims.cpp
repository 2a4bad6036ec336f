#include "rayloom/usd/delegate/prims.h"

#include <pxr/imaging/hd/basisCurves.h>
#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/light.h>
#include <pxr/imaging/hd/material.h>
#include <pxr/imaging/hd/mesh.h>
#include <pxr/imaging/hd/points.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/volume.h>

#include "rayloom/usd/delegate/instancer.h"
#include "rayloom/usd/session/placed_light.h"
#include "rayloom/usd/session/session.h"
#include "rayloom/usd/session/shape.h"

namespace rayloom::usd {
namespace {

using Tracker = HdChangeTracker;

/// Null unless the prim comes from the stage that the session follows.
std::shared_ptr<const Source> sourceIn(const HdContainerDataSourceHandle& data, Session& session) {
    std::shared_ptr<const Source> source = Source::of(data);
    return source && source->prim && !session.stage().meet(source->prim.GetStage()) ? nullptr : source;
}

ImplicitShape readImplicit(const TfToken& type, const HdContainerDataSourceHandle& data) {
    const auto valueOf = [&](const char* name) {
        const auto found = HdSampledDataSource::Cast(HdContainerDataSource::Get(data, {type, TfToken(name)}));
        return found ? found->GetValue(0) : VtValue();
    };
    const double radius = valueOr(valueOf("radius"), 1.0);
    const auto axis = valueOr<TfToken>(valueOf("axis"), {});
    ImplicitShape shape{ImplicitKind::Cylinder, valueOr(valueOf("radiusBottom"), radius),
                        valueOr(valueOf("radiusTop"), radius), valueOr(valueOf("height"), 2.0),
                        axis == "X" ? 0 : (axis == "Y" ? 1 : 2)};
    if (type == HdPrimTypeTokens->sphere) shape.kind = ImplicitKind::Sphere;
    if (type == HdPrimTypeTokens->capsule) shape.kind = ImplicitKind::Capsule;
    if (type == HdPrimTypeTokens->cone) shape.topRadius = 0;
    return shape;
}

/// Adds the materials of a mesh's subsets to `materials`.
ShapeData::Topology readTopology(const TfToken& type, const SdfPath& id, HdSceneDelegate& delegate,
                                 const HdContainerDataSourceHandle& data, SdfPathVector& materials) {
    if (type == HdPrimTypeTokens->basisCurves) return delegate.GetBasisCurvesTopology(id);
    if (type == HdPrimTypeTokens->points) return PointCloud{};
    if (type == HdPrimTypeTokens->volume) return Volume{};
    if (type != HdPrimTypeTokens->mesh) return readImplicit(type, data);
    MeshTopology mesh{delegate.GetMeshTopology(id)};
    if (mesh.subdivides()) mesh.faces.SetSubdivTags(delegate.GetSubdivTags(id));
    for (const HdGeomSubset& subset : mesh.faces.GetGeomSubsets()) {
        if (subset.materialId.IsEmpty()) continue;
        mesh.subsets.push_back({subset.id.GetNameToken(), subset.indices});
        materials.push_back(subset.materialId);
    }
    return mesh;
}

/// `Base` is `HdMesh` for an implicit shape too.
template <class Base> class ShapePrim final : public Base {
public:
    ShapePrim(TfToken type, const SdfPath& id, Session& session)
        : Base(id), type_(std::move(type)), session_(&session), shape_(std::make_unique<Shape>(session, *this)) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return Tracker::AllSceneDirtyBits; }

    void Sync(HdSceneDelegate* delegate, HdRenderParam* /*renderParam*/, HdDirtyBits* bits,
              const TfToken& /*repr*/) override {
        session_->guarded([&] {
            sync(*delegate, *bits);
            *bits &= ~Tracker::AllSceneDirtyBits;
        });
    }

    void Finalize(HdRenderParam* /*renderParam*/) override { session_->retire(std::move(shape_)); }

private:
    HdDirtyBits _PropagateDirtyBits(HdDirtyBits bits) const override { return bits; }
    void _InitRepr(const TfToken& /*repr*/, HdDirtyBits* /*bits*/) override {}

    void sync(HdSceneDelegate& delegate, HdDirtyBits& bits) {
        const SdfPath& id = this->GetId();
        const HdContainerDataSourceHandle data = dataOf(delegate, id);
        const std::shared_ptr<const Source> source = sourceIn(data, *session_);
        const bool hasPrim = source && source->prim;
        const bool isPlaced = source && source->placements;
        constexpr HdDirtyBits kData = Tracker::DirtyTopology | Tracker::DirtySubdivTags;
        if ((bits & kData) != 0 || Tracker::IsAnyPrimvarDirty(bits, id)) {
            materials_.resize(1);
            ShapeData fresh{readTopology(type_, id, delegate, data, materials_), readPrimvars(delegate, id), source};
            // A draw mode's lines have a width of 1, which is meant as a pixel.
            if (!hasPrim && (id.GetName() == "boundsCurves" || id.GetName() == "originCurves"))
                fresh.primvars.erase(HdTokens->widths);
            shape_->setData(std::move(fresh));
        }
        if (isPlaced) {
            shape_->setPlacements(*source->placements);
        } else {
            constexpr HdDirtyBits kPlacement = Tracker::DirtyTransform | Tracker::DirtyVisibility |
                                               Tracker::DirtyInstancer | Tracker::DirtyInstanceIndex;
            const bool hasMoved = (bits & kPlacement) != 0;
            this->_UpdateVisibility(&delegate, &bits);
            this->_UpdateInstancer(&delegate, &bits);
            shape_->hostLevel = delegate.GetDisplayStyle(id).refineLevel;
            if (hasMoved)
                shape_->setPlacements(
                    readPlacements(delegate, id, this->GetInstancerId(),
                                   {.transform = toAffine(delegate.GetTransform(id)), .visible = this->IsVisible()}));
            shape_->markDirty(0);
        }
        if (hasPrim && isPlaced) return;
        materials_.front() = delegate.GetMaterialId(id);
        shape_->setHydraLook(materials_, delegate.GetCategories(id));
    }

    TfToken type_;
    Session* session_;
    /// As Hydra binds them: the prim's, and then its subsets'.
    SdfPathVector materials_{SdfPath()};
    std::unique_ptr<Shape> shape_;
};

class LightPrim final : public HdLight {
public:
    LightPrim(const SdfPath& id, const TfToken& type) : HdLight(id), light_(std::make_unique<PlacedLight>(id, type)) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* bits) override {
        Session& session = *static_cast<Session*>(renderParam);
        session.guarded([&] {
            const SdfPath& id = GetId();
            light_->source = sourceIn(dataOf(*delegate, id), session);
            if (light_->source && light_->source->placements) {
                light_->placements = *light_->source->placements;
            } else {
                _UpdateInstancer(delegate, bits);
                light_->placements = readPlacements(*delegate, id, GetInstancerId(),
                                                    {.transform = toAffine(delegate->GetTransform(id)),
                                                     .renderTag = delegate->GetRenderTag(id),
                                                     .visible = delegate->GetVisible(id)});
            }
            if (!light_->source) {
                light_->description = LightDescription::read(
                    light_->type(), [&](const TfToken& name) { return delegate->GetLightParamValue(id, name); });
            }
            session.enqueue(light_.get());
            *bits = Clean;
        });
    }

    void Finalize(HdRenderParam* renderParam) override {
        static_cast<Session*>(renderParam)->retire(std::move(light_));
    }

private:
    std::unique_ptr<PlacedLight> light_;
};

class MaterialPrim final : public HdMaterial {
public:
    explicit MaterialPrim(const SdfPath& id) : HdMaterial(id) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* bits) override {
        Session& session = *static_cast<Session*>(renderParam);
        session.guarded([&] {
            const std::shared_ptr<const Source> source = sourceIn(dataOf(*delegate, GetId()), session);
            const UsdPrim prim = source ? source->prim : UsdPrim();
            const SdfPath path = prim ? prim.GetPath() : GetId();
            if (path != path_) Finalize(renderParam);
            session.defineMaterial(path, source.get(), delegate->GetMaterialResource(GetId()),
                                   std::exchange(path_, path) != path);
            *bits = Clean;
        });
    }

    void Finalize(HdRenderParam* renderParam) override {
        if (!path_.IsEmpty()) static_cast<Session*>(renderParam)->releaseMaterial(std::exchange(path_, {}));
    }

private:
    /// What bindings name it by.
    SdfPath path_;
};

class CameraPrim final : public HdCamera {
public:
    using HdCamera::HdCamera;

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* bits) override {
        Session& session = *static_cast<Session*>(renderParam);
        HdCamera::Sync(delegate, renderParam, bits);
        if (!isCounted_ && sourceIn(dataOf(*delegate, GetId()), session)) {
            isCounted_ = true;
            session.countCamera(1);
        }
    }

    void Finalize(HdRenderParam* renderParam) override {
        if (std::exchange(isCounted_, false)) static_cast<Session*>(renderParam)->countCamera(-1);
    }

private:
    /// A host's own camera is not.
    bool isCounted_ = false;
};

}  // namespace

const TfTokenVector& rprimTypes() {
    static const TfTokenVector types{
        HdPrimTypeTokens->mesh,   HdPrimTypeTokens->basisCurves, HdPrimTypeTokens->points, HdPrimTypeTokens->volume,
        HdPrimTypeTokens->sphere, HdPrimTypeTokens->cylinder,    HdPrimTypeTokens->cone,   HdPrimTypeTokens->capsule};
    return types;
}

const TfTokenVector& sprimTypes() {
    static const TfTokenVector types = [] {
        TfTokenVector all = LightDescription::types();
        all.insert(all.end(), {HdPrimTypeTokens->camera, HdPrimTypeTokens->material});
        return all;
    }();
    return types;
}

HdRprim* createRprim(const TfToken& type, const SdfPath& id, Session& session) {
    if (type == HdPrimTypeTokens->basisCurves) return new ShapePrim<HdBasisCurves>(type, id, session);
    if (type == HdPrimTypeTokens->points) return new ShapePrim<HdPoints>(type, id, session);
    if (type == HdPrimTypeTokens->volume) return new ShapePrim<HdVolume>(type, id, session);
    return std::ranges::count(rprimTypes(), type) > 0 ? new ShapePrim<HdMesh>(type, id, session) : nullptr;
}

HdSprim* createSprim(const TfToken& type, const SdfPath& id) {
    if (type == HdPrimTypeTokens->camera) return new CameraPrim(id);
    if (type == HdPrimTypeTokens->material) return new MaterialPrim(id);
    return std::ranges::count(LightDescription::types(), type) > 0 ? new LightPrim(id, type) : nullptr;
}

}  // namespace rayloom::usd
