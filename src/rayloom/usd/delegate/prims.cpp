#include "rayloom/usd/delegate/prims.h"

#include <pxr/imaging/hd/basisCurves.h>
#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/material.h>
#include <pxr/imaging/hd/mesh.h>
#include <pxr/imaging/hd/points.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/volume.h>

#include "rayloom/usd/delegate/light_prim.h"
#include "rayloom/usd/delegate/session.h"
#include "rayloom/usd/delegate/shape.h"

namespace rayloom::usd {
namespace {

Shape::Topology readTopology(const HdMesh& prim, HdSceneDelegate& delegate) {
    HdMeshTopology topology = prim.GetMeshTopology(&delegate);
    topology.SetSubdivTags(prim.GetSubdivTags(&delegate));
    return topology;
}
Shape::Topology readTopology(const HdBasisCurves& prim, HdSceneDelegate& delegate) {
    return prim.GetBasisCurvesTopology(&delegate);
}
Shape::Topology readTopology(const HdPoints& /*prim*/, HdSceneDelegate& /*delegate*/) { return PointCloud{}; }
Shape::Topology readTopology(const HdVolume& /*prim*/, HdSceneDelegate& /*delegate*/) { return Volume{}; }

template <class Base> class ShapePrim final : public Base {
public:
    ShapePrim(const SdfPath& id, Session& session) : Base(id), session_(&session), shape_(session, *this) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return HdChangeTracker::AllSceneDirtyBits; }

    void Sync(HdSceneDelegate* delegate, HdRenderParam* /*renderParam*/, HdDirtyBits* bits,
              const TfToken& /*repr*/) override {
        session_->guarded([&] {
            this->_UpdateVisibility(delegate, bits);
            this->_UpdateInstancer(delegate, bits);
            if ((*bits & HdChangeTracker::DirtyMaterialId) != 0)
                this->SetMaterialId(delegate->GetMaterialId(this->GetId()));
            const bool newTopology = (*bits & (HdChangeTracker::DirtyTopology | HdChangeTracker::DirtySubdivTags)) != 0;
            shape_.sync(*delegate, *bits, newTopology ? std::optional(readTopology(*this, *delegate)) : std::nullopt);
            *bits &= ~HdChangeTracker::AllSceneDirtyBits;
        });
    }

    void Finalize(HdRenderParam* /*renderParam*/) override { session_->remove(&shape_); }

private:
    HdDirtyBits _PropagateDirtyBits(HdDirtyBits bits) const override { return bits; }
    void _InitRepr(const TfToken& /*repr*/, HdDirtyBits* /*bits*/) override {}

    Session* session_;
    Shape shape_;
};

class MaterialPrim final : public HdMaterial {
public:
    explicit MaterialPrim(const SdfPath& id) : HdMaterial(id) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* bits) override {
        Session& session = *static_cast<Session*>(renderParam);
        session.guarded([&] {
            session.materials().define(GetId(), delegate->GetMaterialResource(GetId()));
            *bits = Clean;
        });
    }

    void Finalize(HdRenderParam* renderParam) override {
        static_cast<Session*>(renderParam)->materials().undefine(GetId());
    }
};

}  // namespace

const TfTokenVector& rprimTypes() {
    static const TfTokenVector types{HdPrimTypeTokens->mesh, HdPrimTypeTokens->basisCurves, HdPrimTypeTokens->points,
                                     HdPrimTypeTokens->volume};
    return types;
}

const TfTokenVector& sprimTypes() {
    static const TfTokenVector types = [] {
        TfTokenVector all = LightPrim::types();
        all.insert(all.end(), {HdPrimTypeTokens->camera, HdPrimTypeTokens->material});
        return all;
    }();
    return types;
}

HdRprim* createRprim(const TfToken& type, const SdfPath& id, Session& session) {
    if (type == HdPrimTypeTokens->mesh) return new ShapePrim<HdMesh>(id, session);
    if (type == HdPrimTypeTokens->basisCurves) return new ShapePrim<HdBasisCurves>(id, session);
    if (type == HdPrimTypeTokens->points) return new ShapePrim<HdPoints>(id, session);
    return type == HdPrimTypeTokens->volume ? new ShapePrim<HdVolume>(id, session) : nullptr;
}

HdSprim* createSprim(const TfToken& type, const SdfPath& id) {
    if (type == HdPrimTypeTokens->camera) return new HdCamera(id);
    if (type == HdPrimTypeTokens->material) return new MaterialPrim(id);
    return std::ranges::count(LightPrim::types(), type) > 0 ? new LightPrim(id, type) : nullptr;
}

}  // namespace rayloom::usd
