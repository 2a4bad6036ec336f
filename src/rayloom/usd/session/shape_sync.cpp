// How a shape learns what it is, from Hydra and from its stage.
#include <pxr/imaging/hd/tokens.h>

#include "rayloom/usd/reader/binding_resolver.h"
#include "rayloom/usd/session/session.h"
#include "rayloom/usd/session/shape.h"

namespace rayloom::usd {
namespace {

bool haveSameFaces(const ShapeData& a, const ShapeData& b) {
    const auto* first = std::get_if<MeshTopology>(&a.topology);
    const auto* second = std::get_if<MeshTopology>(&b.topology);
    return first != nullptr && second != nullptr && first->faces.GetScheme() == second->faces.GetScheme() &&
           first->faces.GetFaceVertexCounts() == second->faces.GetFaceVertexCounts() &&
           first->faces.GetFaceVertexIndices() == second->faces.GetFaceVertexIndices();
}

bool haveSame(const std::shared_ptr<const RawPrimvars>& a, const std::shared_ptr<const RawPrimvars>& b) {
    return a == b || (a && b && *a == *b);
}

}  // namespace

void Shape::markDirty(uint32_t what) {
    dirty_ |= what;
    session_->enqueue(this);
}

void Shape::setData(ShapeData data) {
    if (!haveSameFaces(data, data_)) refinement_.forget();
    data_ = std::move(data);
    dataIsComplete_ = !data_.hasPrim();
    isMeasured_ = false;
    // Its subsets may be others.
    for (Placed& placed : placed_) placed.knowsMaterials = false;
    markDirty(kEverything);
}

void Shape::setHydraLook(SdfPathVector materials, VtArray<TfToken> categories) {
    if (materials == hydraMaterials_ && categories == categories_) return;
    hydraMaterials_ = std::move(materials);
    categories_ = std::move(categories);
    for (Placed& placed : placed_) placed.knowsMaterials = false;
    markDirty(kPlacement);
}

void Shape::setPlacements(std::span<const Placement> placements) {
    // A placement keeps its id and its objects for as long as its path is there.
    if (!std::ranges::equal(placements, placed_, {}, &Placement::path,
                            [](const Placed& each) { return each.placement.path; })) {
        std::vector<Placed> before = std::exchange(placed_, std::vector<Placed>(placements.size()));
        std::unordered_map<SdfPath, std::vector<size_t>, SdfPath::Hash> byPath;
        for (size_t i = before.size(); i-- > 0;) byPath[before[i].placement.path].push_back(i);
        for (size_t i = 0; i < placements.size() && !before.empty(); ++i) {
            const auto found = byPath.find(placements[i].path);
            if (found == byPath.end() || found->second.empty()) continue;
            placed_[i] = std::move(before[found->second.back()]);
            found->second.pop_back();
        }
        for (Placed& each : before) {
            const auto found = byPath.find(each.placement.path);
            if (found == byPath.end()) continue;
            for (const size_t left : found->second) dropped_.push_back(std::move(before[left]));
            byPath.erase(found);
        }
        dirty_ |= dropped_.empty() ? 0 : kLook;
    }
    for (size_t i = 0; i < placements.size(); ++i) {
        Placed& placed = placed_[i];
        const Placement& now = placements[i];
        if (placed.placement == now) continue;
        if (now.instancer || placed.placement.instancer || !haveSame(now.inherited, placed.placement.inherited))
            placed.dirty |= kLook;
        placed.knowsLinks &= placed.placement.linkPath() == now.linkPath();
        placed.dirty |= kPlacement;
        placed.placement = now;
    }
    markDirty(0);
}

void Shape::forgetBindings(const StaleBindings& stale) {
    bool any = false;
    for (Placed& placed : placed_) {
        const auto isStale = [&](const SdfPath& path) { return stale.covers(path); };
        if ((stale.hasResync && placed.hasFragileBinding) || isStale(placed.placement.path) ||
            (stale.hasResync && std::ranges::any_of(placed.materials, isStale))) {
            placed.knowsMaterials = false;
            any = true;
        }
    }
    if (any) markDirty(0);
}

void Shape::forgetLinks() {
    for (Placed& placed : placed_) placed.knowsLinks = false;
    markDirty(0);
}

void Shape::forgetRefinement() {
    refinement_.forget();
    isMeasured_ = false;
    markDirty(0);
}

std::vector<const Placement*> Shape::placements() const {
    std::vector<const Placement*> all(placed_.size());
    std::ranges::transform(placed_, all.begin(), [](const Placed& each) { return &each.placement; });
    return all;
}

void Shape::resolveMaterials(Placed& placed, BindingResolver* bindings) const {
    MaterialPaths materials(hydraMaterials_.begin(), hydraMaterials_.end());
    if (bindings != nullptr && data_.hasPrim()) {
        materials.clear();
        placed.hasFragileBinding = false;
        const auto add = [&](const SdfPath& path) {
            const BindingResolver::Bound bound = bindings->resolve(path, placed.problems);
            materials.push_back(bound.material);
            placed.hasFragileBinding |= bound.isFragile;
        };
        add(placed.placement.path);
        if (const auto* mesh = std::get_if<MeshTopology>(&data_.topology)) {
            for (const FaceSubset& subset : mesh->subsets) add(placed.placement.path.AppendChild(subset.name));
        }
    }
    if (materials.empty()) materials.emplace_back();
    if (materials != placed.materials) placed.dirty |= kLook;
    placed.materials = materials;
}

void Shape::gather(BindingResolver* bindings) {
    if (placed_.empty()) return;
    static const CameraPath none;
    Deformer& deformer = session_->stage().deformer();
    if (!std::exchange(dataIsComplete_, true))
        data_.completeFromStage(placed_.front().placement.path, deformer, problems_);
    if (!std::exchange(isMeasured_, true) && isSubdivisionSurface())
        refinement_.measure(data_, placements(), session_->cameraPath() ? *session_->cameraPath() : none, deformer);
    forEachIndex(placed_.size(), [&](size_t i) {
        Placed& placed = placed_[i];
        if (!std::exchange(placed.knowsMaterials, true)) resolveMaterials(placed, bindings);
        if (std::exchange(placed.knowsLinks, true)) return;
        std::vector<LinkGroup> links = session_->links().containing(placed.placement.linkPath());
        if (links != placed.links) placed.dirty |= kPlacement;
        placed.links = std::move(links);
    });
}

bool Shape::isBoundToAny(const SdfPathSet& materials) const {
    return std::ranges::any_of(placed_, [&](const Placed& placed) {
        return std::ranges::any_of(placed.materials, [&](const SdfPath& path) { return materials.contains(path); });
    });
}

}  // namespace rayloom::usd
