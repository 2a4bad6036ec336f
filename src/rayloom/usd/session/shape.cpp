// The steps of a shape's commit.
#include "rayloom/usd/session/shape.h"

#include <pxr/imaging/hd/tokens.h>

#include "rayloom/device/parallel.h"
#include "rayloom/usd/session/session.h"

namespace rayloom::usd {
namespace {

template <class T> bool sameBytes(const std::vector<T>& a, const std::vector<T>& b) {
    return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

/// Rays cannot enter an object that is squashed flat, as by a scale of zero on one axis. This gives it a hair's
/// thickness.
AffineD withThickness(AffineD transform) {
    const Vec3d x = transform.column(0);
    const Vec3d y = transform.column(1);
    const Vec3d z = transform.column(2);
    const std::array across{cross(y, z), cross(z, x), cross(x, y)};
    const double size = std::sqrt(dot(x, x) + dot(y, y) + dot(z, z));
    const double area = std::sqrt(dot(across[0], across[0]) + dot(across[1], across[1]) + dot(across[2], across[2]));
    if (!(std::fabs(dot(x, across[0])) < 1e-9 * size * area)) return transform;
    const double hair = 1e-6 * size / area;
    return AffineD::fromColumns(x + across[0] * hair, y + across[1] * hair, z + across[2] * hair, transform.origin());
}

template <class T> void sortDistinct(std::vector<T>& values) {
    std::ranges::sort(values);
    values.erase(std::ranges::unique(values).begin(), values.end());
}

}  // namespace

bool Shape::shouldShow(const Placed& placed) const {
    const Placement& placement = placed.placement;
    // A failed gather leaves no materials.
    return placement.visible && !placed.materials.empty() &&
           session_->filter().admits(id_, placement.renderTag.IsEmpty() ? prim_->GetRenderTag() : placement.renderTag);
}

void Shape::refilter() {
    if (std::ranges::any_of(placed_, [&](const Placed& placed) { return shouldShow(placed) != placed.shown; }))
        markDirty(0);
}

void Shape::approach(const Viewpoint& viewpoint) {
    const int before = refinement_.level();
    refinement_.approach(placements(), viewpoint);
    if (refinement_.level() != before) markDirty(0);
}

double Shape::automaticFaces(int coarsening) const {
    const MeshTopology* cage = data_.cage();
    return cage == nullptr ? 0 : refinedFaces(cage->faces.GetFaceVertexIndices().size(), refinement_.level(coarsening));
}

void Shape::chooseLevel() {
    const int asked = session_->options().refineLevel;
    const int own = isSubdivisionSurface() ? refinement_.level(session_->coarsening()) : 0;
    const bool hasLevels = isSubdivisionSurface() || std::holds_alternative<HdBasisCurvesTopology>(data_.topology);
    const int level = hasLevels ? max(hostLevel, asked == Options::kAutoRefine ? own : asked) : 0;
    if (std::exchange(level_, level) != level) dirty_ |= kGeometry;
}

SdfPath Shape::drawnMaterial(const Placed& placed, const SdfPath& bound) const {
    if (!bound.IsEmpty() && session_->materials().isUsable(bound)) return bound;
    return MaterialLibrary::displayMaterial(data_.primvars.contains(HdTokens->displayOpacity) ||
                                            Instances(placed.placement).rawPrimvar(HdTokens->displayOpacity) !=
                                                nullptr);
}

void Shape::chooseMaterials() {
    bool hasNewLook = (dirty_ & kLook) != 0;
    shown_ = false;
    for (Placed& placed : placed_) {
        if (std::exchange(placed.shown, shouldShow(placed)) != placed.shown) placed.dirty |= kLook | kPlacement;
        shown_ |= placed.shown;
        hasNewLook |= (placed.dirty & kLook) != 0;
    }
    if (!shown_ || !hasNewLook) return;

    std::set<SdfPath> used;
    for (const Placed& placed : placed_) {
        for (size_t i = 0; placed.shown && i < placed.materials.size(); ++i) {
            if (!placed.materials[i].IsEmpty()) used.insert(placed.materials[i]);
            used.insert(drawnMaterial(placed, placed.materials[i]));
        }
    }
    releaseMaterials();
    usedMaterials_.assign(used.begin(), used.end());
    TfTokenVector wanted;
    coordinates_.clear();
    for (const SdfPath& path : usedMaterials_) {
        if (const SurfaceDescription* surface = session_->materials().use(path, this)) {
            wanted.insert(wanted.end(), surface->primvars.begin(), surface->primvars.end());
            coordinates_.insert(coordinates_.end(), surface->coordinates.begin(), surface->coordinates.end());
        }
    }
    sortDistinct(wanted);
    sortDistinct(coordinates_);
    if (std::exchange(wantedPrimvars_, wanted) != wanted) dirty_ |= kGeometry;
}

void Shape::releaseMaterials() {
    for (const SdfPath& path : std::exchange(usedMaterials_, {})) session_->materials().stopUsing(path, this);
}

Demand Shape::demand() const {
    if (!shown_) return {};
    // What is past the limit for one prim is not made.
    const auto within = [](double count, double most) { return count <= most ? static_cast<int64_t>(count) : 0; };
    const auto points = data_.primvars.find(HdTokens->points);
    const size_t copies = std::holds_alternative<PointCloud>(data_.topology) && points != data_.primvars.end()
                              ? points->second.value.GetArraySize()
                              : 1;
    Demand demand;
    for (const Placed& placed : placed_) {
        if (placed.shown)
            demand.instances +=
                within(Instances(placed.placement).total() * static_cast<double>(copies), Instances::kMostInstances);
    }
    if (const MeshTopology* cage = data_.cage())
        demand.refinedFaces =
            within(refinedFaces(cage->faces.GetFaceVertexIndices().size(), level_), kMostRefinedFaces);
    return demand;
}

RawPrimvars Shape::primvarsToDraw() {
    RawPrimvars primvars = data_.primvars;
    for (const TfToken& name : wantedPrimvars_) {
        if (const auto own = primvars.find(name); own != primvars.end())
            own->second = converted(own->second, session_->colors(), problems_);
    }
    for (const TfToken& name : coordinates_) {
        if (primvars.contains(name) || Instances(placed_.front().placement).rawPrimvar(name) != nullptr) continue;
        const TfToken other = onlyCoordinates(data_.primvars);
        if (other.IsEmpty()) {
            problems_.push_back(
                format("its material's textures need the primvar '{}', which it lacks", name.GetString()));
        } else {
            problems_.push_back(
                format("its material's textures need the primvar '{}', and take its only coordinates, '{}'",
                       name.GetString(), other.GetString()));
            primvars[name] = primvars.at(other);
        }
    }
    return primvars;
}

void Shape::prepareGeometry() {
    const bool isFirst = mesh_ == MeshId::None;
    tessellation_ = {.copies = {}};
    const RawPrimvars primvars = primvarsToDraw();
    const TessellationInput input{primvars, wantedPrimvars_, level_, subdivider_, problems_};
    const auto fault = faultIn([&] {
        tessellation_ = std::visit([&](const auto& topology) { return tessellate(topology, input); }, data_.topology);
    });
    if (fault) problems_.push_back(format("it is left out: {}", *fault));
    // A refined topology takes about as much memory as the mesh, and most meshes never change.
    if (isFirst && !data_.deforms) subdivider_.forget();
}

void Shape::prepare() {
    if (!shown_) return;
    if ((dirty_ & kGeometry) != 0) {
        prepareGeometry();
        dirty_ = kEverything;
    }
    double instances = 0;
    for (Placed& placed : placed_) {
        if (!placed.shown) continue;
        const auto first = static_cast<uint32_t>(min<double>(instances, Instances::kMostInstances));
        placed.dirty |= dirty_ | (std::exchange(placed.firstInstance, first) != first ? kLook : 0);
        instances += Instances(placed.placement).total() * static_cast<double>(tessellation_.copies.size());
    }
    forEachIndex(placed_.size(), [&](size_t i) {
        Placed& placed = placed_[i];
        if (!placed.shown || placed.dirty == 0) return;
        if (const auto fault = faultIn([&] { preparePlaced(placed); })) {
            placed.problems.push_back(format("it is left out: {}", *fault));
            placed.transforms = HostBytes();
        }
    });
}

void Shape::preparePlaced(Placed& placed) const {
    const Instances instances(placed.placement);
    const size_t copies = tessellation_.copies.size();
    const size_t count = instances.count(copies) * copies;
    placed.attributes.clear();
    if ((placed.dirty & kPlacement) != 0) {
        const Instances::Transforms transforms = instances.transforms(placed.problems);
        placed.transforms.resize(count * sizeof(AffineD));
        auto* const out = reinterpret_cast<AffineD*>(placed.transforms.data());
        std::atomic<bool> allFinite = true;
        forEachIndex(count, [&](size_t i) {
            const AffineD transform = transforms[i / copies];
            out[i] = withThickness(transform * tessellation_.copies[i % copies]);
            if (!transform.isFinite()) allFinite = false;
        });
        if (!allFinite) placed.problems.emplace_back("it is left out where its transform is not finite");
    }
    if ((placed.dirty & kLook) == 0) return;
    const auto add = [&](const Primvar& primvar, const auto& elementOf) {
        const bool isShared = primvar.size() == 1;
        placed.attributes.push_back(isShared ? primvar.gather(Interpolation::Constant, 1, [](size_t) { return 0; })
                                             : primvar.gather(Interpolation::Instance, count, elementOf));
    };
    for (const Primvar& primvar : tessellation_.copyPrimvars) add(primvar, [&](size_t i) { return i % copies; });
    for (const TfToken& name : wantedPrimvars_) {
        if (data_.primvars.contains(name)) continue;
        const RawPrimvar* raw = instances.rawPrimvar(name);
        if (raw == nullptr) raw = session_->primvarOf(placed.materials.front(), name);
        if (raw == nullptr) continue;
        if (const auto primvar =
                instances.primvar(name, converted(*raw, session_->colors(), placed.problems), placed.problems))
            add(*primvar, [&](size_t i) { return i / copies; });
    }
}

void Shape::apply(SceneStore& scene) {
    for (; !dropped_.empty(); dropped_.pop_back()) {
        withdraw(dropped_.back());
        if (dropped_.back().number != kNone) session_->prims().remove(dropped_.back().number);
    }
    const MeshId oldMesh = mesh_;
    const std::optional<ImplicitForm> oldForm = form_;
    // A hidden prim keeps its mesh and BLAS, and puts off any other work until it is shown.
    if (shown_ && (dirty_ & kGeometry) != 0) applyGeometry(scene.geometry());
    for (Placed& placed : placed_) {
        // Hidden or not, so that ids do not depend on which frames were rendered before.
        if (placed.number == kNone) placed.number = session_->prims().add(placed.placement.path, prim_);
        if (!placed.shown) {
            withdraw(placed);
            continue;
        }
        if ((placed.dirty & kLook) != 0) applyBinding(placed, scene);
        if ((placed.dirty & kPlacement) != 0) applyObjects(placed, scene);
        placed.dirty = 0;
        session_->warnings().report(placed.placement.path, std::exchange(placed.problems, {}));
    }
    if (oldMesh != mesh_) releaseMesh(scene.geometry(), oldMesh, oldForm);
    if (!shown_) return;
    dirty_ = 0;
    session_->warnings().report(sortKey().first, std::exchange(problems_, {}));
}

void Shape::applyGeometry(Geometry& geometry) {
    Mesh fresh = std::exchange(tessellation_.mesh, {});
    if (tessellation_.shared) {
        if (tessellation_.shared != form_) mesh_ = session_->sharedMeshes().hold(geometry, *tessellation_.shared);
        form_ = tessellation_.shared;
        return;
    }
    if (mesh_ == MeshId::None || form_) {
        mesh_ = geometry.addMesh(std::move(fresh));
        form_.reset();
        return;
    }
    const Mesh& current = geometry.mesh(mesh_);
    if (fresh.points.size() != current.points.size() || !sameBytes(fresh.triangles, current.triangles) ||
        !sameBytes(fresh.sources, current.sources)) {
        return geometry.setMesh(mesh_, std::move(fresh));
    }
    if (!sameBytes(fresh.points, current.points)) geometry.setPoints(mesh_, std::move(fresh.points));
    geometry.setAttributes(mesh_, fresh.attributes);
}

void Shape::applyBinding(Placed& placed, SceneStore& scene) const {
    MaterialBinding binding{.prim = placed.number,
                            .firstInstance = placed.firstInstance,
                            .attributes = std::exchange(placed.attributes, {})};
    for (const SdfPath& path : placed.materials)
        binding.materials.push_back(session_->materials().idOf(drawnMaterial(placed, path)));
    if (placed.binding == BindingId::None) {
        placed.binding = scene.materials().addBinding(binding);
    } else {
        scene.materials().setBinding(placed.binding, binding);
    }
}

void Shape::applyObjects(Placed& placed, SceneStore& scene) const {
    Geometry& geometry = scene.geometry();
    std::vector<ObjectId>& objects = placed.objects;
    const HostBytes bytes = std::exchange(placed.transforms, HostBytes());
    const std::span transforms(reinterpret_cast<const AffineD*>(bytes.data()), bytes.size() / sizeof(AffineD));
    for (; objects.size() > transforms.size(); objects.pop_back()) geometry.removeObject(objects.back());
    geometry.reserveMoreObjects(transforms.size() - objects.size());
    objects.reserve(transforms.size());

    std::vector<LinkGroup> links = placed.links;
    for (const TfToken& category : categories_) links.push_back(session_->links().ofCategory(category));
    Object object{.mesh = mesh_, .binding = placed.binding, .links = scene.links().membership(std::move(links))};
    for (uint32_t i = 0; i < transforms.size(); ++i) {
        object.transform = transforms[i];
        object.instance = i;
        if (i == objects.size()) {
            objects.push_back(geometry.addObject(object));
            continue;
        }
        // The mask is not the stage's to set.
        const Object& current = geometry.object(objects[i]);
        Object next = object;
        next.mask = current.mask;
        if (next != current) geometry.setObject(objects[i], next);
    }
}

void Shape::withdraw(Placed& placed) {
    placed.dirty = kLook | kPlacement;
    if (placed.binding == BindingId::None) return;
    SceneStore& scene = *session_->scene();
    for (const ObjectId object : std::exchange(placed.objects, {})) scene.geometry().removeObject(object);
    scene.materials().removeBinding(std::exchange(placed.binding, BindingId::None));
}

void Shape::releaseMesh(Geometry& geometry, MeshId mesh, const std::optional<ImplicitForm>& form) {
    if (form) {
        session_->sharedMeshes().release(geometry, *form);
    } else if (mesh != MeshId::None) {
        geometry.removeMesh(mesh);
    }
}

void Shape::withdraw() {
    releaseMaterials();
    dirty_ = kEverything;
    shown_ = false;
    for (Placed& placed : placed_) withdraw(placed);
    for (Placed& placed : dropped_) withdraw(placed);
    if (mesh_ != MeshId::None)
        releaseMesh(session_->scene()->geometry(), std::exchange(mesh_, MeshId::None), std::exchange(form_, {}));
}

void Shape::retire() {
    withdraw();
    for (const std::vector<Placed>* list : {&placed_, &dropped_}) {
        for (const Placed& placed : *list) {
            if (placed.number != kNone) session_->prims().remove(placed.number);
        }
    }
}

}  // namespace rayloom::usd
