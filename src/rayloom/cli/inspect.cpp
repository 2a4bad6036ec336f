// The subcommands that describe.
#include <fmt/ranges.h>

#include "rayloom/cli/commands.h"
#include "rayloom/device/cpu_fallback.h"

namespace rayloom::cli {

nlohmann::ordered_json describe(const SceneStore& scene) {
    const Geometry::Counts geometry = scene.geometry().counts();
    return {{"device", {{"id", scene.device().info().id}, {"name", scene.device().info().name}}},
            {"counts",
             {{"meshes", geometry.meshes},
              {"objects", geometry.objects},
              {"triangles", geometry.triangles},
              {"instanced_triangles", geometry.instancedTriangles},
              {"materials", scene.materials().count()},
              {"textures", scene.textures().count()},
              {"lights", scene.lights().count()},
              {"domes", scene.lights().environmentCount()},
              {"emissive_triangles", scene.lights().emissiveTriangleCount()},
              {"emissive_spheres", scene.lights().emissiveSphereCount()}}},
            {"memory_bytes", scene.memory()}};
}

void info(const job::SceneRequest& request, bool asJson) {
    usd::Stage stage(request.file);
    usd::applyOptions(request.options, stage.options());
    stage.update();
    const std::vector<std::string> warnings = stage.takeWarnings();
    nlohmann::ordered_json report = describe(stage.scene());
    report["cameras"] = stage.cameras();
    report["frames"] = stage.frameRange() ? nlohmann::ordered_json(*stage.frameRange()) : nullptr;
    report["warnings"] = warnings;

    if (asJson) {
        fmt::print("{}\n", toText(report, 2));
    } else {
        const auto list = [](const char* title, const std::vector<std::string>& lines) {
            fmt::print("{}\n  {}\n", title, lines.empty() ? "none" : fmt::to_string(fmt::join(lines, "\n  ")));
        };
        list("Cameras", stage.cameras());
        if (const auto range = stage.frameRange()) fmt::print("Frames\n  {} to {}\n", range->first, range->second);
        fmt::print("Counts\n");
        for (const auto& [name, count] : report["counts"].items())
            fmt::print("  {:<20}{:>12}\n", name, count.get<size_t>());
        fmt::print("Memory on {}, in MiB\n", stage.scene().device().info().id);
        for (const auto& [name, bytes] : stage.scene().memory())
            fmt::print("  {:<20}{:>12.1f}\n", name, static_cast<double>(bytes) / (1 << 20));
        list("Unsupported or left out", warnings);
    }
    request.checkStrict(warnings.size());
    leave();
}

void devices() {
    const std::vector<DeviceInfo> all = listDevices();
    for (const DeviceInfo& device : all)
        fmt::print("{:<8}{}, {:.0f} GiB\n", device.id, device.name,
                   static_cast<double>(device.memoryBytes) / (1 << 30));
    // Not on standard output, each of whose lines is a device.
    if (const auto fallback = cpuFallbackOf("auto", all.front())) fmt::print(stderr, "{}.\n", fallback->message());
}

}  // namespace rayloom::cli
