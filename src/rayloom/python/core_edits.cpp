// `Scene`'s meshes and objects.
#include "rayloom/python/bindings.h"

namespace rayloom::python {
namespace {

MeshAttributes takeAttributes(Call& call, nb::handle normals, nb::handle uvs, nb::handle colors) {
    return {call.takeIfGiven("normals", normals), call.takeIfGiven("uvs", uvs), call.takeIfGiven("colors", colors)};
}

MaterialId materialOf(std::optional<int64_t> id) { return narrow<MaterialId>("material", id.value_or(kNone)); }
uint32_t maskOf(int64_t mask) { return narrow("mask", mask, INT32_MIN); }

void bindMeshes(SceneClass& scene) {
    scene.def(
        "add_mesh",
        [](PythonScene& self, nb::handle points, nb::handle triangles, nb::handle normals, nb::handle uvs,
           nb::handle colors) {
            Call call(self);
            const Array positions = call.take("points", points);
            const Array corners = call.take("triangles", triangles);
            const MeshAttributes attributes = takeAttributes(call, normals, uvs, colors);
            return indexOf(call.run([&](Scene& target) { return target.addMesh(positions, corners, attributes); }));
        },
        "points"_a, "triangles"_a, nb::kw_only(), "normals"_a = nb::none(), "uvs"_a = nb::none(),
        "colors"_a = nb::none(),
        R"(Adds a mesh of (V, 3) points and (T, 3) indices, and returns its id. `add_object` puts it in the world.

The other arrays are (V, n), for the points, or (T, 3, n), for the triangles' corners. Without `normals` the mesh is
faceted. (0, 0) in `uvs` is a texture's bottom left corner. `colors` show on an object with no material.)");
    scene.def(
        "set_points",
        [](PythonScene& self, int64_t mesh, nb::handle points) {
            Call call(self);
            const Array positions = call.take("points", points);
            call.run([&](Scene& target) { target.setPoints(narrow<MeshId>("mesh", mesh), positions); });
        },
        "mesh"_a, "points"_a, "Moves all of a mesh's points. Its attributes stay as they are.");
    scene.def(
        "set_attributes",
        [](PythonScene& self, int64_t mesh, nb::handle normals, nb::handle uvs, nb::handle colors) {
            Call call(self);
            const MeshAttributes attributes = takeAttributes(call, normals, uvs, colors);
            call.run([&](Scene& target) { target.setAttributes(narrow<MeshId>("mesh", mesh), attributes); });
        },
        "mesh"_a, nb::kw_only(), "normals"_a = nb::none(), "uvs"_a = nb::none(), "colors"_a = nb::none(),
        "Replaces all of a mesh's attributes, which are as for `add_mesh`.");
    scene.def(
        "remove_mesh",
        [](PythonScene& self, int64_t mesh) {
            Call(self).run([&](Scene& target) { target.removeMesh(narrow<MeshId>("mesh", mesh)); });
        },
        "mesh"_a, "Removes a mesh that no object has.");
}

void bindObjects(SceneClass& scene) {
    scene.def(
        "add_object",
        [](PythonScene& self, int64_t mesh, nb::handle transform, std::optional<int64_t> material, int64_t mask) {
            Call call(self);
            const Array matrix = takeTransform(call, transform);
            return indexOf(call.run([&](Scene& target) {
                return target.addObject(narrow<MeshId>("mesh", mesh), matrix, {materialOf(material), maskOf(mask)});
            }));
        },
        "mesh"_a, "transform"_a = nb::none(), nb::kw_only(), "material"_a = nb::none(), "mask"_a = kNone,
        R"(Puts a mesh in the world, and returns the object's id, which hits and pictures report.

A query with a mask sees the objects whose own `mask` shares one of its 32 bits with it.)");
    scene.def(
        "add_objects",
        [](PythonScene& self, int64_t mesh, nb::handle transforms, std::optional<int64_t> material, int64_t mask) {
            Call call(self);
            const Array matrices = call.take("transforms", transforms);
            const auto ids = std::make_shared<std::vector<ObjectId>>(call.run([&](Scene& target) {
                return target.addObjects(narrow<MeshId>("mesh", mesh), matrices, {materialOf(material), maskOf(mask)});
            }));
            Array array(*ids);
            array.type = Scalar::Int32;
            array.owner = ids;
            return Result(array, {}, {}).get();
        },
        "mesh"_a, "transforms"_a, nb::kw_only(), "material"_a = nb::none(), "mask"_a = kNone,
        "`add_object` for each of (N, 4, 4) transforms. Returns the ids as a NumPy array.");
    scene.def(
        "set_transform",
        [](PythonScene& self, int64_t object, nb::handle transform) {
            Call call(self);
            const Array matrix = call.take("transform", transform);
            call.run([&](Scene& target) { target.setTransform(narrow<ObjectId>("object", object), matrix); });
        },
        "object"_a, "transform"_a, "Moves an object. Under a singular transform, it is not there.");
    scene.def(
        "set_transforms",
        [](PythonScene& self, nb::handle objects, nb::handle transforms) {
            Call call(self);
            const Array ids = call.take("objects", objects);
            const Array matrices = call.take("transforms", transforms);
            call.run([&](Scene& target) { target.setTransforms(ids, matrices); });
        },
        "objects"_a, "transforms"_a, "Gives N objects (N, 4, 4) transforms. Transforms on the GPU stay there.");
    scene.def(
        "set_material",
        [](PythonScene& self, int64_t object, std::optional<int64_t> material) {
            Call(self).run(
                [&](Scene& target) { target.setMaterial(narrow<ObjectId>("object", object), materialOf(material)); });
        },
        "object"_a, "material"_a.none(), "Gives an object another material, or none.");
    scene.def(
        "set_mask",
        [](PythonScene& self, int64_t object, int64_t mask) {
            Call(self).run([&](Scene& target) { target.setMask(narrow<ObjectId>("object", object), maskOf(mask)); });
        },
        "object"_a, "mask"_a, "Gives an object another mask.");
    scene.def(
        "remove_object",
        [](PythonScene& self, int64_t object) {
            Call(self).run([&](Scene& target) { target.removeObject(narrow<ObjectId>("object", object)); });
        },
        "object"_a, "Removes an object. Its id may be given out again.");
}

}  // namespace

void bindEdits(SceneClass& scene) {
    bindMeshes(scene);
    bindObjects(scene);
    scene.def(
        "commit",
        [](PythonScene& self, std::optional<bool> fastBuild) {
            Call(self).run([&](Scene& target) {
                if (fastBuild) target.setBuildOptions({*fastBuild ? BuildPreset::FastBuild : BuildPreset::FastTrace});
                target.commit();
            });
        },
        nb::kw_only(), "fast_build"_a = nb::none(),
        R"(Builds what the edits call for now. Queries and renders do so by themselves.

`fast_build` chooses, from now on, trees that build sooner and trace slower.)");
    scene.def(
        "bounds",
        [](PythonScene& self) {
            return Result(Call(self).run([](Scene& target) { return target.commit(), target.bounds(); }), {}, {}).get();
        },
        "The low and high corners of a box around all objects, as a (2, 3) NumPy array.");
}

}  // namespace rayloom::python
