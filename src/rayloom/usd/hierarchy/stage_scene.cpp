#include "rayloom/usd/hierarchy/stage_scene.h"

#include <pxr/imaging/hd/overlayContainerDataSource.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/xformSchema.h>

#include <numeric>

#include "rayloom/usd/hierarchy/expansion.h"

namespace rayloom::usd {
namespace {

using Kind = PrimFacts::Kind;

/// A property's path, so that removing it from Hydra leaves the prim's children there.
SdfPath drawnId(const SdfPath& prim) {
    static const TfToken drawn("drawn", TfToken::Immortal);
    return prim.AppendProperty(drawn);
}

HdContainerDataSourceHandle withTransform(const HdContainerDataSourceHandle& data, const AffineD& transform) {
    const auto matrix = HdRetainedTypedSampledDataSource<GfMatrix4d>::New(toMatrix(transform));
    return HdOverlayContainerDataSource::New(
        HdRetainedContainerDataSource::New(HdXformSchema::GetSchemaToken(),
                                           HdXformSchema::Builder().SetMatrix(matrix).Build()),
        data);
}

/// So that ids do not depend on the order of edits.
void sortByOwner(SdfPathVector& owners, std::vector<Placement>& placements) {
    if (std::ranges::is_sorted(owners)) return;
    std::vector<size_t> order(owners.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t i) -> const SdfPath& { return owners[i]; });
    const auto permute = [&]<class T>(std::vector<T>& values) {
        std::vector<T> sorted;
        sorted.reserve(values.size());
        for (const size_t i : order) sorted.push_back(std::move(values[i]));
        values = std::move(sorted);
    };
    permute(owners);
    permute(placements);
}

}  // namespace

StageScene::StageScene(const UsdStageWeakPtr& stage, TfTokenVector tags, Report report)
    : stage_(stage), tags_(std::move(tags)), report_(std::move(report)), facts_(stage) {}

SdfPath StageScene::cameraId(const SdfPath& camera) { return drawnId(camera); }

void StageScene::update(UsdTimeCode time) {
    prims_.time = time;
    const FactTable::Changes changes = facts_.update(time);
    try {
        Hierarchy hierarchy(stage_, facts_, cyclic_, tags_, *this);
        const SdfPathVector roots = staleRoots(changes, hierarchy);
        Expansion expansion(cyclic_);
        for (const SdfPath& root : roots) {
            const UsdPrim prim = stage_->GetPrimAtPath(root);
            if (prim && (prim.IsPseudoRoot() || UsdPrimDefaultPredicate(prim))) expansion.add(prim);
        }
        forgetOwners(roots);
        for (const SdfPath& root : roots) hierarchy.walk(root);
        markChanged(changes);
        publish(changes);
    } catch (...) {
        facts_.forget();
        throw;
    }
}

SdfPathVector StageScene::staleRoots(const FactTable::Changes& changes, Hierarchy& hierarchy) const {
    SdfPathSet read;
    SdfPathVector roots;
    const auto note = [&](const SdfPath& path) {
        if (!UsdPrim::IsPathInPrototype(path))
            roots.push_back(path.IsAbsoluteRootPath() ? path : hierarchy.rootFor(path));
        for (SdfPath above = path; !above.IsEmpty() && !readers_.empty(); above = above.GetParentPath()) {
            if (readers_.contains(above)) read.insert(above);
        }
        // A skeleton moves with its ancestors, and what is read may come or go with them.
        for (const auto& [below, owners] : entriesUnder(readers_, path)) read.insert(below);
    };
    for (const SdfPath& path : changes.resynced) note(path);
    for (const auto& [path, hasNewData] : changes.touched) {
        const UsdPrim prim = stage_->GetPrimAtPath(path);
        if (prim && facts_.of(prim).kind != Kind::Material && facts_.of(prim).kind != Kind::Inert) note(path);
    }
    for (const SdfPath& path : read) {
        for (const SdfPath& owner : readers_.at(path)) roots.push_back(hierarchy.rootFor(owner));
    }
    SdfPath::RemoveDescendentPaths(&roots);
    return roots;
}

void StageScene::forgetOwners(const SdfPathVector& roots) {
    std::unordered_set<SdfPath, SdfPath::Hash> gone;
    for (const SdfPath& root : roots) {
        const auto stale = entriesUnder(owners_, root);
        for (const auto& [path, owner] : stale) {
            gone.insert(path);
            changed_.insert(owner.drawables.begin(), owner.drawables.end());
            for (const SdfPath& read : owner.reads) {
                const auto readers = readers_.find(read);
                readers->second.erase(path);
                if (readers->second.empty()) readers_.erase(readers);
            }
        }
        owners_.erase(stale.begin(), stale.end());
    }
    for (Drawable* drawable : changed_) {
        std::vector<Placement>& placements = *drawable->source->placements;
        size_t kept = 0;
        for (size_t i = 0; i < placements.size(); ++i) {
            if (gone.contains(drawable->owners[i])) continue;
            std::swap(drawable->owners[kept], drawable->owners[i]);
            std::swap(placements[kept++], placements[i]);
        }
        drawable->owners.resize(kept);
        placements.resize(kept);
    }
}

void StageScene::begin(const SdfPath& owner) { owner_ = &*owners_.try_emplace(owners_.end(), owner); }

void StageScene::reads(const SdfPath& path) {
    if (readers_[path].insert(owner_->first).second) owner_->second.reads.push_back(path);
}

void StageScene::report(const SdfPath& path, const Problems& problems) {
    if (!problems.empty()) report_(path, problems);
}

StageScene::Drawable& StageScene::add(const UsdPrim& source, const SdfPath& variant, const Placement& placement) {
    Drawable& drawable = drawables_[source.GetPath()][variant];
    if (!drawable.source) {
        drawable.path = source.GetPath();
        drawable.variant = variant;
        drawable.source = std::make_shared<Source>(UsdPrim(), prims_);
        drawable.source->placements.emplace();
    }
    drawable.prim = source;
    if (drawable.owners.empty() || drawable.owners.back() != owner_->first) {
        owner_->second.drawables.push_back(&drawable);
        changed_.insert(&drawable);
    }
    drawable.owners.push_back(owner_->first);
    drawable.source->placements->push_back(placement);
    return drawable;
}

void StageScene::place(const UsdPrim& source, const SdfPath& variant, const Placement& placement) {
    Drawable& drawable = add(source, variant, placement);
    drawable.source->prim = source;
    // A skin follows its skeleton, and a camera has its transform in its data.
    drawable.hasNewData |= !variant.IsEmpty();
    drawable.isNew |= facts_.of(source).kind == Kind::Camera;
}

void StageScene::standIn(const UsdPrim& model, const TfToken& drawMode, const Placement& placement) {
    // A relative path, which no other variant is.
    add(model, SdfPath(TfMakeValidIdentifier(drawMode)), placement).drawMode = drawMode;
}

void StageScene::markChanged(const FactTable::Changes& changes) {
    const auto mark = [&](std::map<SdfPath, Drawable>& variants, bool isNew) {
        for (auto& [variant, drawable] : variants) {
            drawable.hasNewData = true;
            drawable.isNew |= isNew || !drawable.drawMode.IsEmpty();
            changed_.insert(&drawable);
        }
    };
    for (const SdfPath& root : changes.resynced) {
        for (auto& [path, variants] : entriesUnder(drawables_, root)) mark(variants, true);
    }
    for (const auto& [path, hasNewData] : changes.touched) {
        if (const auto found = drawables_.find(path); hasNewData && found != drawables_.end())
            mark(found->second, false);
    }
}

void StageScene::addToHydra(Drawable& drawable, HydraPrims::Entries& added) {
    const SdfPath path = drawable.prim.GetPath();
    const Kind kind = drawable.drawMode.IsEmpty() ? facts_.of(drawable.prim).kind : Kind::Group;
    const Placement& first = drawable.source->placements->front();
    if (drawable.id.IsEmpty()) {
        const auto numbered = [&] { return TfToken(format("variant{}", variantCount_++)); };
        if (kind == Kind::Camera) {
            drawable.id = cameraId(first.path);
        } else if (kind == Kind::Group) {
            drawable.id = path.AppendChild(numbered());
        } else {
            drawable.id = drawable.variant.IsEmpty() ? drawnId(path) : path.AppendProperty(numbered());
        }
        ids_.insert(drawable.id);
    }
    if (kind == Kind::Group) {
        drawable.placedIds.clear();
        for (const auto& entry : prims_.standIns(drawable.prim, drawable.drawMode, drawable.id, drawable.source)) {
            if (Source::of(entry.dataSource)) drawable.placedIds.push_back(entry.primPath);
            added.push_back(entry);
        }
        return;
    }
    HdSceneIndexPrim prim = prims_.prim(drawable.source);
    if (kind == Kind::Camera) {
        prim.dataSource = withTransform(prim.dataSource, first.transform);
        if (cameraSet_.insert(first.path).second) cameras_.clear();
    }
    if (prim.primType.IsEmpty() && kind == Kind::Light) prim.primType = HdPrimTypeTokens->light;
    if (prim.primType.IsEmpty())
        report_(first.path, {format("it is skipped: the type {} is not supported", drawable.prim.GetTypeName())});
    drawable.placedIds = {drawable.id};
    added.push_back({drawable.id, prim.primType, prim.dataSource});
}

/// Removes prims from Hydra, with the ancestors that were there for them alone.
void StageScene::prune(SdfPathVector gone) {
    for (const SdfPath& id : gone) ids_.erase(id);
    for (SdfPath& id : gone) {
        for (SdfPath above = id.GetParentPath(); !above.IsAbsoluteRootPath(); above = above.GetParentPath()) {
            if (const auto next = ids_.lower_bound(above); next != ids_.end() && next->HasPrefix(above)) break;
            id = above;
        }
    }
    SdfPath::RemoveDescendentPaths(&gone);
    // Hydra's tables find the last child that was added soonest.
    if (!gone.empty()) index_->RemovePrims({gone.rbegin(), gone.rend()});
}

void StageScene::publish(const FactTable::Changes& changes) {
    HydraPrims::Entries added;
    HdSceneIndexObserver::DirtiedPrimEntries dirtied;
    const HdDataSourceLocatorSet& everything = HdDataSourceLocatorSet::UniversalSet();
    const HdDataSourceLocatorSet placed{HdXformSchema::GetDefaultLocator()};

    SdfPathSet lost;
    for (const SdfPath& root : changes.resynced) {
        const auto stale = entriesUnder(materials_, root);
        lost.insert(stale.begin(), stale.end());
        materials_.erase(stale.begin(), stale.end());
    }
    for (const UsdPrim& material : changes.materials) {
        const HdSceneIndexPrim prim = prims_.prim(std::make_shared<Source>(material, prims_));
        added.push_back({drawnId(material.GetPath()), prim.primType, prim.dataSource});
        materials_.insert(material.GetPath());
        lost.erase(material.GetPath());
    }
    SdfPathVector gone;
    std::ranges::transform(lost, std::back_inserter(gone), drawnId);
    for (const auto& [path, hasNewData] : changes.touched) {
        if (materials_.contains(path)) dirtied.emplace_back(drawnId(path), everything);
    }

    // Removals come first, since a new prim may take an old one's path.
    std::vector<Drawable*> kept;
    for (Drawable* drawable : std::exchange(changed_, {})) {
        const bool isGone = drawable->owners.empty();
        if (!drawable->id.IsEmpty() && (isGone || (drawable->isNew && !drawable->drawMode.IsEmpty()))) {
            if (cameraSet_.contains(drawable->variant) && drawable->id == cameraId(drawable->variant)) {
                cameraSet_.erase(drawable->variant);
                cameras_.clear();
            }
            gone.push_back(std::exchange(drawable->id, {}));
        }
        if (!isGone) {
            kept.push_back(drawable);
            continue;
        }
        const auto variants = drawables_.find(drawable->path);
        variants->second.erase(SdfPath(drawable->variant));
        if (variants->second.empty()) drawables_.erase(variants);
    }
    prune(std::move(gone));
    for (const auto& entry : added) ids_.insert(entry.primPath);
    for (Drawable* drawable : kept) {
        sortByOwner(drawable->owners, *drawable->source->placements);
        const bool hasNewData = std::exchange(drawable->hasNewData, false);
        if (std::exchange(drawable->isNew, false)) {
            addToHydra(*drawable, added);
        } else {
            for (const SdfPath& id : drawable->placedIds) dirtied.emplace_back(id, hasNewData ? everything : placed);
        }
    }
    // Hydra's sorted lists take least time when prims come in order.
    std::ranges::sort(added, {}, &HdRetainedSceneIndex::AddedPrimEntry::primPath);
    if (!added.empty()) index_->AddPrims(added);
    if (!dirtied.empty()) index_->DirtyPrims(dirtied);
    if (cameras_.empty()) sortCameras();
}

void StageScene::sortCameras() {
    std::map<SdfPath, std::unordered_map<TfToken, size_t, TfHash>> childOrders;
    std::map<std::vector<size_t>, SdfPath> ordered;
    for (const SdfPath& camera : cameraSet_) {
        std::vector<size_t> key{stage_->GetPrimAtPath(camera).IsInstanceProxy() ? 1U : 0U};
        for (const SdfPath& prefix : camera.GetPrefixes()) {
            if (cameraSet_.size() == 1) break;
            auto& order = childOrders[prefix.GetParentPath()];
            if (order.empty()) {
                for (const UsdPrim& child : childrenOf(sourceOf(stage_->GetPrimAtPath(prefix.GetParentPath()))))
                    order.emplace(child.GetName(), order.size());
            }
            key.push_back(order[prefix.GetNameToken()]);
        }
        ordered[key] = camera;
    }
    for (const auto& [key, camera] : ordered) cameras_.push_back(camera);
}

}  // namespace rayloom::usd
