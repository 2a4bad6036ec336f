// A scene's meshes and objects. scene_shading.cpp has its materials and lights, and scene_queries.cpp its queries.
#include <utility>

#include "rayloom/api/colors.h"
#include "rayloom/api/scene_parts.h"

namespace rayloom {
namespace {

std::vector<Attribute> readAttributes(Inputs& inputs, const MeshAttributes& given, const MeshTraits& mesh) {
    std::vector<Attribute> attributes;
    const auto add = [&](const std::optional<Array>& array, const char* argumentName, const char* name, uint8_t width) {
        if (!array) return;
        const Argument argument(argumentName, *array);
        const Shape byPoint{mesh.pointCount, width};
        const Shape byCorner{mesh.triangleCount, 3, width};
        if (!argument.has(byPoint) && !argument.has(byCorner))
            throw argument.wrongShape(describe(byPoint) + " or " + describe(byCorner));
        attributes.push_back({name, argument.has(byPoint) ? Interpolation::Point : Interpolation::Corner, width,
                              &array == &given.colors ? readValues(inputs, argument, ColorSpace::Srgb)
                                                      : inputs.onHost<float>(argument)});
    };
    add(given.normals, "normals", "normals", 3);
    add(given.uvs, "uvs", "st", 2);
    add(given.colors, "colors", "displayColor", 3);
    return attributes;
}

std::vector<ObjectId> place(Scene::Parts& parts, MeshId mesh, std::span<const AffineD> transforms,
                            const ObjectOptions& options) {
    parts.requireOwn(mesh);
    Geometry& geometry = parts.edit().geometry();
    std::vector<ObjectId> ids;
    if (transforms.empty()) return ids;
    ids.reserve(transforms.size());
    geometry.reserveMoreObjects(transforms.size());
    const BindingId binding = parts.holdBinding(options.material, transforms.size());
    try {
        for (const AffineD& transform : transforms) {
            ids.push_back(geometry.addObject(
                {mesh, transform, binding, static_cast<uint32_t>(ids.size()), Membership::None, options.mask}));
        }
    } catch (...) {
        for (const ObjectId id : ids) geometry.removeObject(id);
        parts.releaseBinding(binding, transforms.size());
        throw;
    }
    return ids;
}

}  // namespace

Scene::Scene(std::string_view device)
    : Scene(std::make_shared<Parts>(std::make_shared<SceneStore>(openDevice(device)))) {
    parts_->store->lights().setFallback(Environment{});
}

Scene::Scene(std::shared_ptr<Parts> parts) : OnDevice(parts->store->sharedDevice()), parts_(std::move(parts)) {}

MeshId Scene::addMesh(const Array& points, const Array& triangles, const MeshAttributes& attributes) {
    Inputs inputs(*device_);
    Mesh mesh{.points = inputs.onHost<Vec3>(Argument("points", points).require({kAnySize, 3}))};
    const std::vector<uint32_t> corners =
        inputs.indices(Argument("triangles", triangles).require({kAnySize, 3}), mesh.points.size(), "points");
    const auto* first = reinterpret_cast<const Triangle*>(corners.data());
    mesh.triangles.assign(first, first + corners.size() / 3);
    mesh.attributes =
        readAttributes(inputs, attributes, {static_cast<uint32_t>(mesh.points.size()), mesh.triangleCount()});
    return *parts_->meshes.insert(parts_->edit().geometry().addMesh(std::move(mesh))).first;
}

void Scene::setPoints(MeshId mesh, const Array& points) {
    parts_->requireOwn(mesh);
    Geometry& geometry = parts_->edit().geometry();
    const Argument argument = Argument("points", points).require({geometry.traits(mesh).pointCount, 3});
    Inputs inputs(*device_);
    if (points.gpu == kHost) return geometry.setPoints(mesh, inputs.onHost<Vec3>(argument));
    geometry.setPointsOnDevice(mesh, inputs.onDevice<Vec3>(argument));
}

void Scene::setAttributes(MeshId mesh, const MeshAttributes& attributes) {
    parts_->requireOwn(mesh);
    Geometry& geometry = parts_->edit().geometry();
    Inputs inputs(*device_);
    geometry.setAttributes(mesh, readAttributes(inputs, attributes, geometry.traits(mesh)));
}

void Scene::removeMesh(MeshId mesh) {
    parts_->requireOwn(mesh);
    parts_->edit().geometry().removeMesh(mesh);
    parts_->meshes.erase(mesh);
}

ObjectId Scene::addObject(MeshId mesh, const Array& transform, const ObjectOptions& options) {
    return place(*parts_, mesh, std::array{Inputs(*device_).transform({"transform", transform})}, options).front();
}

std::vector<ObjectId> Scene::addObjects(MeshId mesh, const Array& transforms, const ObjectOptions& options) {
    const Argument argument("transforms", transforms);
    if (argument.leadingOfTransforms().size() != 1) throw argument.wrongShape("(N, 4, 4)");
    return place(*parts_, mesh, Inputs(*device_).transformsOnHost(argument), options);
}

void Scene::setTransform(ObjectId object, const Array& transform) {
    parts_->edit().geometry().setTransform(object, Inputs(*device_).transform({"transform", transform}));
}

void Scene::setTransforms(const Array& objects, const Array& transforms) {
    Geometry& geometry = parts_->edit().geometry();
    Inputs inputs(*device_);
    const std::vector<uint32_t> indices =
        inputs.indices(Argument("objects", objects).require({kAnySize}), geometry.objectIdEnd(), "object ids");
    const Argument argument("transforms", transforms);
    if (argument.leadingOfTransforms() != objects.shape) throw argument.wrongShape(describe({objects.shape[0], 4, 4}));
    const std::span ids(reinterpret_cast<const ObjectId*>(indices.data()), indices.size());
    for (const ObjectId id : ids) geometry.require(id);

    if (transforms.gpu != kHost) return geometry.setTransformsOnDevice(ids, inputs.transformsOnDevice(argument).data());
    const std::vector<AffineD> values = inputs.transformsOnHost(argument);
    for (size_t i = 0; i < ids.size(); ++i) geometry.setTransform(ids[i], values[i]);
}

void Scene::setMaterial(ObjectId object, MaterialId material) {
    Object next = parts_->own(object);
    const BindingId before = std::exchange(next.binding, parts_->holdBinding(material));
    parts_->edit().geometry().setObject(object, next);
    parts_->releaseBinding(before);
}

void Scene::setMask(ObjectId object, uint32_t mask) {
    Geometry& geometry = parts_->edit().geometry();
    Object next = geometry.object(object);
    next.mask = mask;
    geometry.setObject(object, next);
}

void Scene::removeObject(ObjectId object) {
    const BindingId binding = parts_->own(object).binding;
    parts_->edit().geometry().removeObject(object);
    parts_->releaseBinding(binding);
}

void Scene::setBuildOptions(const BuildOptions& options) { parts_->edit().geometry().setBuildOptions(options); }

void Scene::commit() {
    // A stage commits by itself.
    if (!(parts_->update && parts_->update()) && parts_->edited) parts_->store->commit();
    parts_->edited = false;
}

Box Scene::bounds() const { return parts_->store->geometry().bounds(); }

}  // namespace rayloom
