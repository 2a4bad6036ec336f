#include "rayloom/usd/hierarchy/fact_table.h"

#include <pxr/base/work/loops.h>
#include <pxr/base/work/withScopedParallelism.h>
#include <pxr/usd/usd/primRange.h>

#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {

using Kind = PrimFacts::Kind;

const PrimFacts* FactTable::find(const SdfPath& path) const {
    const auto found = facts_.find(path);
    return found == facts_.end() ? nullptr : found->second.get();
}

bool FactTable::hasMotion() const {
    return std::ranges::any_of(varying_, [&](const SdfPath& path) {
        const PrimFacts& facts = *find(path);
        return facts.moves || (facts.dataVaries && facts.kind != Kind::Material && facts.kind != Kind::Light);
    });
}

void FactTable::read(const std::vector<UsdPrim>& prims) {
    std::vector<std::shared_ptr<const PrimFacts>> fresh(prims.size());
    WorkWithScopedParallelism([&] {
        tbb::parallel_for(tbb::blocked_range<size_t>(0, prims.size(), 16),
                          [&](const tbb::blocked_range<size_t>& range) {
                              for (size_t i = range.begin(); i < range.end(); ++i)
                                  fresh[i] = std::make_shared<PrimFacts>(prims[i], time_);
                          });
    });
    for (size_t i = 0; i < prims.size(); ++i) {
        const SdfPath path = prims[i].GetPath();
        if (fresh[i]->placementVaries || fresh[i]->dataVaries) {
            varying_.insert(path);
        } else {
            varying_.erase(path);
        }
        for (const SdfPath& shader : fresh[i]->upstream) {
            const UsdPrim source = sourceOf(stage_->GetPrimAtPath(shader));
            downstream_[source ? source.GetPath() : shader].insert(path);
        }
        facts_[path] = std::move(fresh[i]);
    }
}

void FactTable::resync(const SdfPath& root, std::vector<UsdPrim>& toRead) {
    facts_.erase(root);
    const auto gone = entriesUnder(varying_, root);
    varying_.erase(gone.begin(), gone.end());
    const UsdPrim prim = stage_->GetPrimAtPath(root);
    if (!prim || prim.IsInstanceProxy()) return;
    for (const UsdPrim& each : UsdPrimRange(prim, UsdPrimIsActive)) toRead.push_back(each);
    // An edit can bring in ancestors as overs, with no notice of them.
    for (UsdPrim above = prim.GetParent(); above && find(above.GetPath()) == nullptr; above = above.GetParent())
        toRead.push_back(above);
}

void FactTable::touch(const SdfPath& path, bool hasNewData, Changes& changes) const {
    if (find(path) != nullptr) changes.touched[path] |= hasNewData;
    if (const auto users = downstream_.find(path); users != downstream_.end()) {
        for (const SdfPath& user : users->second) changes.touched[user] = true;
    }
    // A shader is part of its material, a subset of its mesh, and a blend shape of the mesh that it lies in.
    const PrimFacts* own = find(path);
    if (own != nullptr && own->kind != Kind::Inert && (own->kind != Kind::Group || !hasNewData)) return;
    for (SdfPath above = path.GetParentPath(); !above.IsEmpty(); above = above.GetParentPath()) {
        const PrimFacts* facts = find(above);
        if (facts == nullptr || facts->kind == Kind::Group || facts->kind == Kind::Inert) continue;
        changes.touched[above] = true;
        return;
    }
}

FactTable::Changes FactTable::update(UsdTimeCode time) {
    StageEdits::Paths edits = edits_.take();
    const bool hasNewTime = std::exchange(time_, time) != time;
    for (const SdfPath& path : edits.changed) {
        // What is inherited, but is no part of a placement.
        if (path.IsPrimPath() || path.GetName().starts_with("colorSpace:")) edits.resynced.insert(path.GetPrimPath());
    }
    if (std::exchange(isStale_, true) || edits.resynced.contains(SdfPath::AbsoluteRootPath())) {
        edits.resynced = {SdfPath::AbsoluteRootPath()};
        prototypes_.clear();
        downstream_.clear();
    }

    Changes changes{.resynced = {edits.resynced.begin(), edits.resynced.end()}};
    SdfPath::RemoveDescendentPaths(&changes.resynced);
    std::vector<UsdPrim> toRead;
    for (const SdfPath& root : changes.resynced) {
        resync(root, toRead);
        prototypes_.erase(root);
        if (UsdPrim::IsPrototypePath(root) && stage_->GetPrimAtPath(root)) prototypes_.insert(root);
    }
    for (size_t i = 0; i < toRead.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
        if (!toRead[i].IsInstance()) continue;
        const SdfPath prototype = toRead[i].GetPrototype().GetPath();
        if (prototypes_.insert(prototype).second) resync(prototype, toRead);
    }
    read(toRead);
    std::ranges::copy_if(toRead, std::back_inserter(changes.materials),
                         [&](const UsdPrim& prim) { return of(prim).kind == Kind::Material; });

    for (const SdfPath& root : changes.resynced) {
        if (root.IsAbsoluteRootPath()) continue;
        touch(root, true, changes);
        for (const auto& [shader, users] : entriesUnder(downstream_, root)) touch(shader, true, changes);
    }
    for (const SdfPath& path : edits.changed) {
        if (path.IsPropertyPath()) touch(path.GetPrimPath(), !isPlacementProperty(path.GetNameToken()), changes);
    }
    for (const SdfPath& path : hasNewTime ? varying_ : SdfPathSet()) touch(path, find(path)->dataVaries, changes);
    std::erase_if(changes.touched, [&](const auto& entry) {
        return find(entry.first) == nullptr ||
               SdfPathFindLongestPrefix(edits.resynced, entry.first) != edits.resynced.end();
    });
    toRead.clear();
    for (const auto& [path, hasNewData] : changes.touched) {
        if (const UsdPrim prim = stage_->GetPrimAtPath(path)) toRead.push_back(prim);
    }
    read(toRead);
    isStale_ = false;
    return changes;
}

}  // namespace rayloom::usd
