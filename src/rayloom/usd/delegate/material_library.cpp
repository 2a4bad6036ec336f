#include "rayloom/usd/delegate/material_library.h"

#include "rayloom/usd/delegate/shape.h"
#include "rayloom/usd/delegate/warnings.h"

namespace rayloom::usd {
namespace {

Material withTextures(const SurfaceDescription& surface, TextureLoader& loader, Problems& problems) {
    Material material = surface.material;
    for (const SurfaceDescription::Texture& texture : surface.textures) {
        InputMap map = texture.map;
        map.texture = texture.request.file.empty() ? TextureId::None : loader.get(texture.request, problems);
        if (map.texture != TextureId::None) {
            material.setMap(texture.input, map);
        } else {
            material.inputs.set(texture.input, select(texture.fallback * map.scale + map.bias, map.channel));
        }
    }
    return material;
}

}  // namespace

const SdfPath& MaterialLibrary::displayMaterial(bool translucent) {
    // Relative paths, which no prim has.
    static const std::array<SdfPath, 2> paths{SdfPath("displayColor"), SdfPath("displayOpacity")};
    return paths[translucent ? 1 : 0];
}

MaterialLibrary::MaterialLibrary() {
    for (const bool translucent : {false, true}) define(displayMaterial(translucent), displaySurface(translucent));
}

void MaterialLibrary::define(const SdfPath& path, std::optional<SurfaceDescription> surface) {
    replace(path, true, std::move(surface));
}
void MaterialLibrary::undefine(const SdfPath& path) { replace(path, false, {}); }

void MaterialLibrary::replace(const SdfPath& path, bool defined, std::optional<SurfaceDescription> surface) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[path];
    entry.defined = defined;
    entry.surface = std::move(surface);
    entry.current = false;
    touched_.insert(path);
    for (Shape* user : entry.users) user->markDirty(Shape::kLook);
}

bool MaterialLibrary::isUsable(const SdfPath& path) const {
    const auto found = entries_.find(path);
    return found != entries_.end() && found->second.surface.has_value();
}

const TfTokenVector& MaterialLibrary::use(const SdfPath& path, Shape* user) {
    static const TfTokenVector none;
    Entry& entry = entries_[path];
    entry.users.insert(user);
    if (!entry.current) touched_.insert(path);
    return entry.surface ? entry.surface->primvars : none;
}

void MaterialLibrary::stopUsing(const SdfPath& path, Shape* user) {
    Entry& entry = entries_.at(path);
    entry.users.erase(user);
    if (entry.users.empty()) touched_.insert(path);
}

void MaterialLibrary::commit(SceneStore& scene, const StagePaths& paths, Warnings& warnings) {
    std::vector<TextureRequest> requests;
    for (const SdfPath& path : touched_) {
        const Entry& entry = entries_.at(path);
        if (entry.current || entry.users.empty() || !entry.surface) continue;
        for (const SurfaceDescription::Texture& texture : entry.surface->textures) {
            if (!texture.request.file.empty()) requests.push_back(texture.request);
        }
    }
    TextureLoader loader(scene.textures(), requests);

    for (const SdfPath& path : paths.sorted(touched_, std::identity())) {
        Entry& entry = entries_.at(path);
        const bool used = !entry.users.empty();
        if (used && entry.current) continue;
        MaterialId id = MaterialId::None;
        if (used && entry.surface) {
            Problems problems = entry.surface->problems;
            id = scene.materials().add(withTextures(*entry.surface, loader, problems));
            warnings.report(path, problems);
        } else if (used) {
            warnings.report(
                path,
                {entry.defined
                     ? "it has no UsdPreviewSurface (MaterialX and MDL are not supported), so displayColor stands in"
                     : "a prim is bound to it, but there is no such material, so displayColor stands in"});
        }
        if (entry.id != MaterialId::None) scene.materials().release(entry.id);
        entry.id = id;
        entry.current = used;
    }
    for (const SdfPath& path : std::exchange(touched_, {})) {
        if (const Entry& entry = entries_.at(path); entry.users.empty() && !entry.defined) entries_.erase(path);
    }
}

void MaterialLibrary::forgetScene() {
    for (auto& [path, entry] : entries_) {
        entry.id = MaterialId::None;
        entry.current = false;
        touched_.insert(path);
    }
}

std::multimap<uint32_t, SdfPath> MaterialLibrary::pathsById() const {
    std::multimap<uint32_t, SdfPath> paths;
    for (const auto& [path, entry] : entries_) {
        if (entry.id != MaterialId::None) paths.emplace(indexOf(entry.id), path);
    }
    return paths;
}

}  // namespace rayloom::usd
