#include "rayloom/usd/hierarchy/hierarchy.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/root.h>

#include "rayloom/usd/hierarchy/expansion.h"
#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {
namespace {

using Kind = PrimFacts::Kind;
using SharedPrimvars = std::shared_ptr<const RawPrimvars>;

SharedPrimvars overlaid(const SharedPrimvars& nearer, const SharedPrimvars& farther) {
    if (!nearer || !farther) return nearer ? nearer : farther;
    auto both = std::make_shared<RawPrimvars>(*nearer);
    both->insert(farther->begin(), farther->end());
    return both;
}

}  // namespace

Hierarchy::State Hierarchy::enter(State state, const PrimFacts& facts, const SdfPath& path) {
    const auto take = [](TfToken& inherited, const TfToken& own) {
        if (!own.IsEmpty()) inherited = own;
    };
    take(state.purpose, facts.purpose);
    take(state.renderVisibility, facts.renderVisibility);
    take(state.proxyVisibility, facts.proxyVisibility);
    take(state.drawMode, facts.drawMode);
    state.visible &= !facts.invisible;
    state.inSkelRoot |= facts.isSkelRoot;

    Placement& placement = state.placement;
    placement.path = path;
    placement.transform = facts.resetsTransform ? facts.transform : placement.transform * facts.transform;
    placement.moves |= facts.moves;
    placement.inherited = overlaid(facts.primvars, placement.inherited);
    const bool hasPurpose = !state.purpose.IsEmpty() && state.purpose != UsdGeomTokens->default_;
    placement.renderTag = hasPurpose ? state.purpose : HdRenderTagTokens->geometry;
    const TfToken& ofPurpose = state.purpose == UsdGeomTokens->render  ? state.renderVisibility
                               : state.purpose == UsdGeomTokens->proxy ? state.proxyVisibility
                                                                       : UsdGeomTokens->visible;
    placement.visible = state.visible && ofPurpose != UsdGeomTokens->invisible;
    return state;
}

bool Hierarchy::isReplaced(const State& state, const PrimFacts& facts) {
    return facts.takesDrawMode && !state.drawMode.IsEmpty() && state.drawMode != UsdGeomTokens->default_;
}

const Hierarchy::State& Hierarchy::stateOf(const UsdPrim& prim) {
    if (const auto known = ancestors_.find(prim.GetPath()); known != ancestors_.end()) return known->second;
    const State above = prim.IsPseudoRoot() ? State{} : stateOf(prim.GetParent());
    return ancestors_[prim.GetPath()] = enter(above, facts_->of(sourceOf(prim)), prim.GetPath());
}

SdfPath Hierarchy::rootFor(const SdfPath& path) {
    for (const SdfPath& prefix : path.GetParentPath().GetPrefixes()) {
        const UsdPrim prim = stage_->GetPrimAtPath(prefix);
        if (!prim || !prim.IsActive()) break;
        const PrimFacts& facts = facts_->of(prim);
        if (prim.IsInstance() || facts.kind == Kind::Instancer || isReplaced(stateOf(prim), facts)) return prefix;
    }
    return path;
}

void Hierarchy::walk(const SdfPath& root) {
    const UsdPrim prim = stage_->GetPrimAtPath(root);
    if (!prim || !(prim.IsPseudoRoot() || UsdPrimDefaultPredicate(prim))) return;
    visit(prim, root, prim.IsPseudoRoot() ? State{} : stateOf(prim.GetParent()), false);
}

void Hierarchy::visit(const UsdPrim& source, const SdfPath& path, const State& above, bool isOwned) {
    const PrimFacts& facts = facts_->of(source);
    if (facts.kind == Kind::Inert || facts.kind == Kind::Material) return;
    const State state = enter(above, facts, path);
    const bool replaced = isReplaced(state, facts);
    const bool ownsAll = replaced || source.IsInstance() || facts.kind == Kind::Instancer;
    if (!isOwned && (ownsAll || facts.kind != Kind::Group)) visitor_->begin(path);
    const bool isWanted = std::ranges::count(*tags_, state.placement.renderTag) > 0;
    // What is hidden is not drawn as authored either way, unless it is hidden for its problem.
    if (isWanted && above.visible && (state.visible || !facts.transform.isFinite()))
        visitor_->report(path, facts.problems);

    if (replaced) return isWanted ? visitor_->standIn(source, state.drawMode, state.placement) : void();
    if (facts.kind == Kind::Instancer) return visitPrototypes(source, state);
    if (facts.kind == Kind::Shape && isWanted)
        visitor_->place(source, state.inSkelRoot ? skinVariant(path) : SdfPath(), state.placement);
    if (facts.kind == Kind::Light) visitor_->place(source, {}, state.placement);
    if (facts.kind == Kind::Camera && !state.placement.instancer) visitor_->place(source, path, state.placement);

    if (source.IsInstance()) visitor_->reads(source.GetPrototype().GetPath());
    const bool isOwnPath = !source.IsInstance() && source.GetPath() == path;
    for (const UsdPrim& child : childrenOf(source)) {
        if (isDrawnChild(child))
            visit(child, isOwnPath ? child.GetPath() : path.AppendChild(child.GetName()), state, isOwned || ownsAll);
    }
}

void Hierarchy::visitPrototypes(const UsdPrim& source, const State& state) {
    const SdfPath& path = state.placement.path;
    SdfPathVector targets;
    UsdGeomPointInstancer(stage_->GetPrimAtPath(path)).GetPrototypesRel().GetForwardedTargets(&targets);
    for (const SdfPath& target : targets) {
        if (!target.HasPrefix(path)) visitor_->reads(target);
    }
    if (cyclic_->contains(source.GetPath()))
        return visitor_->report(path, {"it is left out: it is part of one of its own prototypes"});

    const PointInstances& instances = *facts_->of(source).instances;
    const SharedPrimvars primvars = overlaid(instances.primvars, state.placement.inherited);
    for (size_t i = 0; i < min(targets.size(), instances.indices.size()); ++i) {
        const UsdPrim root = stage_->GetPrimAtPath(targets[i]);
        if (!root && !instances.indices[i].empty())
            visitor_->report(path, {format("its prototype '{}' is missing", targets[i].GetString())});
        if (!root || !root.IsActive() || root.IsPseudoRoot()) continue;
        if (root.IsInstanceProxy()) visitor_->reads(sourceOf(root).GetPath());
        State inside = state;
        inside.inSkelRoot = stateOf(root.GetParent()).inSkelRoot;
        inside.placement = {
            .instancer = std::make_shared<InstanceLevel>(InstanceLevel{
                primvars, instances.indices[i], state.placement.transform, path, state.placement.instancer}),
            .moves = state.placement.moves};
        visit(sourceOf(root), targets[i], inside, true);
    }
}

// The instances of a character share a mesh for as long as they share an animation.
SdfPath Hierarchy::skinVariant(const SdfPath& path) {
    const UsdPrim prim = stage_->GetPrimAtPath(path);
    const UsdSkelSkeleton skeleton = UsdSkelBindingAPI(prim).GetInheritedSkeleton();
    if (!skeleton) return {};
    const UsdPrim animation = sourceOf(UsdSkelBindingAPI(skeleton).GetInheritedAnimationSource());
    visitor_->reads(skeleton.GetPath());
    if (animation) visitor_->reads(animation.GetPath());
    SdfPathVector blendShapes;
    UsdSkelBindingAPI(prim).GetBlendShapeTargetsRel().GetTargets(&blendShapes);
    for (const SdfPath& each : blendShapes) visitor_->reads(each);

    const SdfPath mesh = sourceOf(prim).GetPath();
    const SdfPath bones = sourceOf(skeleton.GetPrim()).GetPath();
    if (mesh.GetCommonPrefix(bones).IsAbsoluteRootPath()) return path;
    return animation ? animation.GetPath() : bones;
}

}  // namespace rayloom::usd
