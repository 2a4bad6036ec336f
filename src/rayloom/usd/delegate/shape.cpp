#include "rayloom/usd/delegate/shape.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/pxOsd/tokens.h>

#include "rayloom/device/parallel.h"
#include "rayloom/usd/delegate/session.h"
#include "rayloom/usd/tessellate/polygons.h"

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

/// The lines that a draw mode puts in a model's place. Their width of 1 is meant as a pixel. Unlike a user's curves of
/// the same name, they go by the model's path on the stage.
bool isStandIn(const SdfPath& id, const StagePaths& paths) {
    return (id.GetName() == "boundsCurves" || id.GetName() == "originCurves") && paths.of(id).GetName() != id.GetName();
}

}  // namespace

void Shape::sync(HdSceneDelegate& delegate, HdDirtyBits bits, std::optional<Topology> topology) {
    using Tracker = HdChangeTracker;
    const SdfPath& id = prim_->GetId();
    uint32_t dirty = kPlacement;
    if (topology) {
        topology_ = *std::move(topology);
        dirty |= kEverything;
    }
    if (Tracker::IsAnyPrimvarDirty(bits, id)) {
        primvars_ = readPrimvars(delegate, id);
        if (isStandIn(id, session_->paths())) primvars_.erase(HdTokens->widths);
        dirty |= kEverything;
    }
    if ((bits & Tracker::DirtyDisplayStyle) != 0) {
        const int level = delegate.GetDisplayStyle(id).refineLevel;
        if (std::exchange(refineLevel_, level) != level) dirty |= kEverything;
    }
    if ((bits & (Tracker::DirtyMaterialId | Tracker::DirtyDoubleSided)) != 0) {
        doubleSided_ = delegate.GetDoubleSided(id);
        dirty |= kLook;
    }
    if ((bits & Tracker::DirtyTransform) != 0) {
        const GfMatrix4d matrix = delegate.GetTransform(id);
        transform_ = toAffine(matrix);
        if (!GfIsClose(matrix.GetColumn(3), GfVec4d::WAxis(), 1e-5))
            problems_.emplace_back("its transform is not affine, and the last column is ignored");
    }
    if ((bits & Tracker::DirtyCategories) != 0) categories_ = delegate.GetCategories(id);
    if ((bits & (Tracker::DirtyInstancer | Tracker::DirtyInstanceIndex | Tracker::DirtyCategories)) != 0) {
        instances_ = Instances::read(delegate, prim_->GetInstancerId(), id);
        dirty |= kLook;
    }
    markDirty(dirty);
}

void Shape::markDirty(uint32_t what) {
    dirty_ |= what;
    session_->enqueue(this);
}

bool Shape::shouldShow() const { return prim_->IsVisible() && session_->filter().admits(*prim_); }

void Shape::chooseMaterials() {
    shown_ = shouldShow();
    if (!shown_ || (dirty_ & kLook) == 0) return;
    MaterialLibrary& library = session_->materials();
    releaseMaterials();
    materials_ = {prim_->GetMaterialId()};
    if (const auto* mesh = std::get_if<HdMeshTopology>(&topology_)) {
        for (const HdGeomSubset& subset : mesh->GetGeomSubsets())
            materials_.push_back(subset.materialId.IsEmpty() ? materials_.front() : subset.materialId);
    }

    TfTokenVector wanted;
    const auto use = [&](const SdfPath& path) {
        usedMaterials_.push_back(path);
        if (const SurfaceDescription* surface = library.use(path, this))
            std::ranges::copy(surface->primvars, std::back_inserter(wanted));
    };
    for (SdfPath& path : materials_) {
        if (!path.IsEmpty()) use(path);
        if (library.isUsable(path)) continue;
        path = MaterialLibrary::displayMaterial(primvars_.contains(HdTokens->displayOpacity) ||
                                                instances_.hasPrimvar(HdTokens->displayOpacity));
        use(path);
    }
    std::ranges::sort(wanted);
    wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
    if (std::exchange(wantedPrimvars_, wanted) != wanted) dirty_ |= kGeometry;
}

void Shape::releaseMaterials() {
    for (const SdfPath& path : std::exchange(usedMaterials_, {})) session_->materials().stopUsing(path, this);
}

int Shape::refineLevel() const { return max(refineLevel_, session_->options().refineLevel); }

Demand Shape::demand() const {
    if (!shown_) return {};
    // What is past the limit for one prim is not made.
    const auto within = [](double count, double most) { return count <= most ? static_cast<int64_t>(count) : 0; };
    const auto points = primvars_.find(HdTokens->points);
    const size_t copies = std::holds_alternative<PointCloud>(topology_) && points != primvars_.end()
                              ? points->second.value.GetArraySize()
                              : 1;
    const auto* mesh = std::get_if<HdMeshTopology>(&topology_);
    const bool refines = mesh != nullptr && mesh->GetScheme() != PxOsdOpenSubdivTokens->none && refineLevel() > 0;
    return {within(instances_.total() * static_cast<double>(copies), Instances::kMostInstances),
            refines ? within(refinedFaces(mesh->GetFaceVertexIndices().size(), refineLevel()), kMostRefinedFaces) : 0};
}

void Shape::prepare() {
    if (!shown_) return;
    const auto fault = faultIn([&] {
        if ((dirty_ & kGeometry) != 0) prepareGeometry();
        preparePlacement();
    });
    if (!fault) return;
    problems_.push_back(format("it is left out: {}", *fault));
    objectTransforms_ = {};
}

void Shape::prepareGeometry() {
    tessellation_ = {.copies = {}};
    const TessellationInput input{primvars_, wantedPrimvars_, refineLevel(), problems_};
    tessellation_ = std::visit([&](const auto& topology) { return tessellate(topology, input); }, topology_);
}

void Shape::preparePlacement() {
    const size_t copies = tessellation_.copies.size();
    const size_t count = instances_.count(copies) * copies;
    const Instances::Transforms instances = instances_.transforms(problems_);
    objectTransforms_ = {*hostDevice(), count};
    objectAttributes_.clear();
    std::atomic<bool> allFinite = true;
    forEachIndex(count, [&](size_t i) {
        const AffineD placed = instances[i / copies] * transform_;
        objectTransforms_.data()[i] = withThickness(placed * tessellation_.copies[i % copies]);
        if (!placed.isFinite()) allFinite = false;
    });
    if (!allFinite && problems_.empty()) problems_.emplace_back("it is left out where its transform is not finite");
    if ((dirty_ & kLook) == 0) return;
    for (const Primvar& primvar : tessellation_.copyPrimvars) {
        objectAttributes_.push_back(
            primvar.gather(Interpolation::Instance, count, [&](size_t i) { return i % copies; }));
    }
    for (const TfToken& name : wantedPrimvars_) {
        if (const std::optional<Primvar> primvar = instances_.primvar(name, problems_)) {
            objectAttributes_.push_back(
                primvar->gather(Interpolation::Instance, count, [&](size_t i) { return i / copies; }));
        }
    }
}

void Shape::apply(SceneStore& scene) {
    // Hidden or not, so that ids do not depend on which frames were rendered before.
    if (number_ == kNone) number_ = session_->number(*prim_);
    // A hidden prim keeps its mesh and tree, and puts off any other work until it is shown.
    if (shown_ && (dirty_ & kGeometry) != 0) applyGeometry(scene.geometry());
    if (shown_ && (dirty_ & kLook) != 0) applyLook(scene);
    applyPlacement(scene);
    if (shown_) dirty_ = 0;
    session_->warnings().report(prim_->GetId(), std::exchange(problems_, {}));
}

void Shape::applyGeometry(Geometry& geometry) {
    Mesh fresh = std::exchange(tessellation_.mesh, {});
    if (mesh_ == MeshId::None) {
        mesh_ = geometry.addMesh(std::move(fresh));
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

void Shape::applyLook(SceneStore& scene) {
    MaterialBinding look{
        .prim = number_, .doubleSided = doubleSided_, .attributes = std::exchange(objectAttributes_, {})};
    for (const SdfPath& path : materials_) look.materials.push_back(session_->materials().idOf(path));
    if (binding_ == BindingId::None) {
        binding_ = scene.materials().addBinding(look);
    } else {
        scene.materials().setBinding(binding_, look);
    }
}

void Shape::applyPlacement(SceneStore& scene) {
    Geometry& geometry = scene.geometry();
    const Buffer<AffineD> transforms = std::exchange(objectTransforms_, {});
    for (; objects_.size() > transforms.size(); objects_.pop_back()) geometry.removeObject(objects_.back());
    geometry.reserveMoreObjects(transforms.size() - objects_.size());
    objects_.reserve(transforms.size());

    const TfTokenVector ownCategories(categories_.begin(), categories_.end());
    const bool linksVary = instances_.hasCategories();
    Object object{.mesh = mesh_, .binding = binding_, .links = session_->membership(ownCategories)};
    for (uint32_t i = 0; i < transforms.size(); ++i) {
        object.transform = transforms.data()[i];
        object.instance = i;
        if (linksVary) {
            TfTokenVector categories = ownCategories;
            instances_.addCategories(i / tessellation_.copies.size(), categories);
            object.links = session_->membership(categories);
        }
        if (i == objects_.size()) {
            objects_.push_back(geometry.addObject(object));
            continue;
        }
        // The mask is not the stage's to set.
        const Object& current = geometry.object(objects_[i]);
        Object next = object;
        next.mask = current.mask;
        if (next != current) geometry.setObject(objects_[i], next);
    }
}

void Shape::withdraw() {
    releaseMaterials();
    dirty_ = kEverything;
    shown_ = false;
    if (SceneStore* scene = session_->scene().get()) {
        for (const ObjectId object : std::exchange(objects_, {})) scene->geometry().removeObject(object);
        if (mesh_ != MeshId::None) scene->geometry().removeMesh(std::exchange(mesh_, MeshId::None));
        if (binding_ != BindingId::None) scene->materials().removeBinding(std::exchange(binding_, BindingId::None));
    }
}

}  // namespace rayloom::usd
