#include "shared_scene.h"

#include <nlohmann/json.hpp>

#include "rayloom/job/output_file.h"
#include "shapes.h"

namespace rayloom::bench {
namespace {

/// For a textured input, from the last mip level.
Vec3 meanOf(const SceneStore& scene, const Material& material, Input input, Vec3 constant) {
    const InputMap& map = material.map(input);
    if (!material.isMapped(input) || map.texture == TextureId::None || scene.textures().record(map.texture).tiled)
        return constant;
    TextureRecord level = scene.textures().record(map.texture);
    while (level.texelCount() > 1) level = level.halved();
    Vec4 texel{};
    scene.device().copy(&texel, level.texels, level.bytes());
    const std::vector<float> table = download(scene.device(), level.srgbTable, 256);
    level.texels = &texel;
    level.srgbTable = table.data();
    return select(level.texel(0, 0) * map.scale + map.bias, map.channel);
}

std::string asPly(const Mesh& mesh) {
    std::string bytes = fmt::format(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
        "z\n"
        "element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.points.size(), mesh.triangles.size());
    bytes.append(reinterpret_cast<const char*>(mesh.points.data()), mesh.points.size() * sizeof(Vec3));
    for (const Triangle& corners : mesh.triangles)
        (bytes += '\3').append(reinterpret_cast<const char*>(&corners), sizeof corners);
    return bytes;
}

/// Each triangle turned over, and just behind where it was.
Mesh backOf(const Mesh& mesh) {
    const float gap = 1e-5F * maxComponent(mesh.bounds().magnitude());
    Mesh back;
    for (uint32_t i = 0; i < mesh.triangleCount(); ++i) {
        const Vec3 shift = normalizeOr(mesh.areaVector(i).as<float>(), {}) * gap;
        for (const int corner : {0, 2, 1}) back.points.push_back(mesh.points[mesh.triangle(i)[corner]] - shift);
        back.triangles.push_back(unindexedTriangle(i));
    }
    return back;
}

/// Mitsuba's suns have no size, and so make no glints.
LightRecord asFarRect(const LightRecord& sun, const Box& scene) {
    constexpr float kLeastConeHeight = 1e-5F;
    const float distance = 20 * length(scene.extent());
    const float solidAngle = 1 / conePdf(max(kLeastConeHeight, sun.coneHeight));
    const Vec3 irradiance = sun.coneHeight > 0 ? sun.radiance / conePdf(sun.coneHeight) : sun.radiance;
    const Frame frame = Frame::around(sun.toWorld.column(2));
    const float half = 0.5F * distance * std::sqrt(solidAngle);
    return {.toWorld = Affine::fromColumns(frame.x * half, frame.y * half, frame.z * distance,
                                           scene.center() + frame.z * distance),
            .radiance = irradiance / solidAngle};
}

nlohmann::json asJson(Vec3 v) { return {v.x, v.y, v.z}; }

/// Mitsuba's cameras and lights face +Z.
nlohmann::json turnedRound(const Affine& transform) {
    nlohmann::json rows;
    for (const auto& [linear, translation] : transform.rows)
        rows.push_back({-linear.x, linear.y, -linear.z, translation});
    rows.push_back({0, 0, 0, 1});
    return rows;
}

}  // namespace

SharedScene::SharedScene(const SceneStore& scene, const Camera& camera) {
    if (camera.orthographic) throw Error("an orthographic camera cannot be shared with Mitsuba");
    const Affine& place = camera.toWorld;
    const Vec2 half = (camera.windowMax - camera.windowMin) * 0.5F;
    camera_ = {Affine::fromColumns(normalize(place.column(0)), normalize(place.column(1)), normalize(place.column(2)),
                                   place.origin()),
               half * -1, half, max(1e-4F, camera.nearClip), min(1e6F, camera.farClip)};
    takeMeshes(scene);
    // Of two surfaces in the very same place, each renderer would show another.
    for (size_t part = 0; part < parts_.size(); ++part) {
        for (Vec3& point : parts_[part].mesh.points)
            point += (point - place.origin()) * (1e-6F * static_cast<float>(part % 64));
    }
    takeLights(scene);
}

void SharedScene::takeMeshes(const SceneStore& scene) {
    // Mitsuba is fastest with few shapes, so all that share a material become one. Each emitter stays apart.
    std::map<std::pair<MaterialId, ObjectId>, size_t> partOf;
    scene.geometry().forEachObject([&](ObjectId id, const Object& object) {
        const Mesh& mesh = scene.geometry().mesh(object.mesh);
        const uint32_t closed = mesh.closedSubsets();
        std::map<size_t, uint32_t> firstPointIn;
        for (uint32_t i = 0; i < mesh.triangleCount(); ++i) {
            const MaterialId materialId = scene.materials().materialOf(object.binding, mesh.subset(i));
            const Material& material = scene.materials().material(materialId);
            const SurfaceInputs inputs = material.inputs.clamped();
            const bool clear = inputs.opacity < 0.5F && !material.isMapped(Input::Opacity);
            if ((clear && (closed >> mesh.subset(i) % 32 & 1) == 0) || mesh.areaVector(i) == Vec3d{}) continue;

            const auto [place, isNew] =
                partOf.try_emplace({materialId, material.emits() ? id : ObjectId::None}, parts_.size());
            if (isNew) {
                const bool mirrors = inputs.metallic > 0.5F && inputs.roughness < 0.3F;
                parts_.push_back({clear ? Surface::Glass : (mirrors ? Surface::Mirror : Surface::Lambert),
                                  min(Vec3::all(1.0F), meanOf(scene, material, Input::Diffuse, inputs.diffuse)),
                                  meanOf(scene, material, Input::Emissive, inputs.emissive), inputs.ior});
            }
            Mesh& merged = parts_[place->second].mesh;
            const auto [first, isFirst] = firstPointIn.try_emplace(place->second, merged.points.size());
            for (size_t point = 0; isFirst && point < mesh.points.size(); ++point)
                merged.points.push_back(object.transform.point(mesh.points[point].as<double>()).as<float>());
            Triangle corners = mesh.triangle(i) + Triangle::all(first->second);
            swapIf(object.transform.determinant() < 0, corners.y, corners.z);
            merged.triangles.push_back(corners);
        }
    });
}

void SharedScene::takeLights(const SceneStore& scene) {
    const LightsView lights = scene.lights().view();
    for (const LightRecord& light :
         download(scene.device(), lights.emitters.analytic.data(), lights.emitters.analytic.size())) {
        if (light.radiance == Vec3{}) continue;
        if (light.kind != LightKind::Rect && light.kind != LightKind::Distant)
            throw Error("only rect, distant and dome lights can be shared with Mitsuba");
        rects_.push_back(light.kind == LightKind::Rect ? light : asFarRect(light, scene.geometry().bounds()));
    }
    for (const EnvironmentRecord& dome :
         download(scene.device(), lights.environments.data(), lights.environments.size()))
        dome_ += dome.radiance;
}

void SharedScene::addTo(SceneStore& scene) const {
    const auto add = [&](const Mesh& mesh, const SurfaceInputs& inputs) {
        scene.geometry().addObject(
            {.mesh = scene.geometry().addMesh(mesh),
             .binding = scene.materials().addBinding({.materials = {scene.materials().add({inputs})}})});
    };
    for (const Part& part : parts_) {
        const bool glass = part.surface == Surface::Glass;
        add(part.mesh, {.diffuse = part.color,
                        .emissive = part.emission,
                        .metallic = part.surface == Surface::Mirror ? 1.0F : 0,
                        .roughness = 0,
                        .opacity = glass ? 0 : 1.0F,
                        .ior = glass ? part.ior : 1});
    }
    for (const LightRecord& rect : rects_) {
        scene.lights().add({.kind = LightKind::Rect,
                            .transform = rect.toWorld.as<double>(),
                            .emission = rect.radiance,
                            .width = 2,
                            .height = 2});
        Mesh back;
        addGrid(back, 1, 1, [&](float u, float v) { return rect.toWorld.point({2 * u - 1, 2 * v - 1, 1e-5F}); });
        add(back, {.diffuse = {}, .ior = 1});
    }
    scene.lights().addEnvironment({.radiance = dome_});
    scene.commit();
}

void SharedScene::writeForMitsuba(const std::filesystem::path& folder, const std::string& name,
                                  const RenderSettings& settings) const {
    nlohmann::json scene{{"width", settings.width},
                         {"height", settings.height},
                         {"bounces", settings.bounces},
                         {"camera",
                          {{"to_world", turnedRound(camera_.toWorld)},
                           {"fov", std::atan(camera_.windowMax.y) * 360 / kPi},
                           {"near", camera_.nearClip},
                           {"far", camera_.farClip}}},
                         {"dome", asJson(dome_)}};
    for (const char* list : {"meshes", "rects"}) scene[list] = nlohmann::json::array();
    const auto write = [&](const Part& part, const Mesh& mesh, bool isBack) {
        const std::string file = fmt::format("{}.{}.ply", name, scene["meshes"].size());
        job::writeFile(folder / file, asPly(mesh));
        double area = 0;
        for (uint32_t i = 0; i < mesh.triangleCount(); ++i) area += length(mesh.areaVector(i));
        scene["meshes"].push_back({{"file", file},
                                   {"surface", std::array{"lambert", "mirror", "glass"}[indexOf(part.surface)]},
                                   {"color", asJson(part.color)},
                                   {"emission", asJson(part.emission)},
                                   {"ior", part.ior},
                                   {"area", area},
                                   {"is_back", isBack}});
    };
    for (const Part& part : parts_) {
        write(part, part.mesh, false);
        // Mitsuba's meshes glow on one side.
        if (part.emission != Vec3{}) write(part, backOf(part.mesh), true);
    }
    for (const LightRecord& rect : rects_) {
        scene["rects"].push_back({{"to_world", turnedRound(rect.toWorld)},
                                  {"emission", asJson(rect.radiance)},
                                  {"area", 4 * length(cross(rect.toWorld.column(0), rect.toWorld.column(1)))}});
    }
    job::writeFile(folder / (name + ".json"), scene.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace rayloom::bench
