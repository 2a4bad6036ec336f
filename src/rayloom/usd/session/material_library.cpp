#include "rayloom/usd/session/material_library.h"

#include "rayloom/usd/assets/color_space.h"
#include "rayloom/usd/session/shape.h"
#include "rayloom/usd/session/warnings.h"

namespace rayloom::usd {
namespace {

/// With its colours converted and its textures loaded.
Material finish(const SurfaceDescription& surface, const ColorConverter& converter, TextureLoader& loader,
                Problems& problems) {
    Material material = surface.material;
    for (const SurfaceDescription::Color& color : surface.colors)
        material.inputs.set(color.input, converter.fromSpace(color.value, color.colorSpace, problems));
    for (const SurfaceDescription::Texture& texture : surface.textures) {
        const Vec4 fallback = Vec4::from(
            converter.fromSpace(texture.fallback.xyz(), texture.fallbackColorSpace, problems), texture.fallback.w);
        InputMap map = texture.map;
        map.texture = texture.request.file.empty() ? TextureId::None : loader.get(texture.request, problems, fallback);
        if (map.texture == TextureId::None) {
            material.inputs.set(texture.input, select(fallback * map.scale + map.bias, map.channel));
            continue;
        }
        map.wrapS = texture.wraps[0].value_or(loader.wrapsOf(texture.request)[0]);
        map.wrapT = texture.wraps[1].value_or(loader.wrapsOf(texture.request)[1]);
        material.setMap(texture.input, map);
    }
    return material;
}

Problems problemsOfRenderingSpace(const std::string& name) {
    const std::optional<ColorEncoding> space = ColorEncoding::named(name);
    if (!name.empty() && !(space && space->primaries))
        return {format("the rendering colour space '{}' is unknown, so linear Rec.709 stands in", name)};
    if (space && space->transfer != kLinearTransfer)
        return {format("the rendering colour space '{}' is not linear, so only its primaries count", name)};
    return {};
}

}  // namespace

const SdfPath& MaterialLibrary::displayMaterial(bool translucent) {
    // Relative paths, which no prim has.
    static const std::array<SdfPath, 2> paths{SdfPath("displayColor"), SdfPath("displayOpacity")};
    return paths[translucent ? 1 : 0];
}

MaterialLibrary::MaterialLibrary() {
    for (const bool translucent : {false, true})
        replace(displayMaterial(translucent), true, displaySurface(translucent));
}

void MaterialLibrary::setRenderingSpace(const std::string& name) {
    if (std::exchange(renderingSpace_, name) == name) return;
    for (auto& [path, entry] : entries_) replace(path, entry.defined, std::move(entry.surface));
}

void MaterialLibrary::define(const SdfPath& path, const VtValue& resource) {
    replace(path, true, readSurface(resource, stage_ ? stage_->GetPrimAtPath(path) : UsdPrim()));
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

bool MaterialLibrary::emits(const SdfPath& path) const {
    if (!isUsable(path)) return false;
    const SurfaceDescription& surface = *entries_.at(path).surface;
    return surface.material.emits() ||
           std::ranges::count(surface.textures, Input::Emissive, &SurfaceDescription::Texture::input) > 0;
}

const SurfaceDescription* MaterialLibrary::use(const SdfPath& path, Shape* user) {
    Entry& entry = entries_[path];
    entry.users.insert(user);
    if (!entry.current) touched_.insert(path);
    return entry.surface ? &*entry.surface : nullptr;
}

void MaterialLibrary::stopUsing(const SdfPath& path, Shape* user) {
    Entry& entry = entries_.at(path);
    entry.users.erase(user);
    if (entry.users.empty()) touched_.insert(path);
}

void MaterialLibrary::commit(SceneStore& scene, const StagePaths& paths, Warnings& warnings) {
    std::vector<TextureRequest> requests;
    for (const SdfPath& path : touched_) {
        Entry& entry = entries_.at(path);
        if (entry.current || entry.users.empty() || !entry.surface) continue;
        for (SurfaceDescription::Texture& texture : entry.surface->textures) {
            texture.request.renderingSpace = renderingSpace_;
            if (!texture.request.file.empty()) requests.push_back(texture.request);
        }
    }
    TextureLoader loader(scene.textures(), requests);
    const ColorConverter converter(renderingSpace_);
    warnings.report(SdfPath::AbsoluteRootPath(), problemsOfRenderingSpace(renderingSpace_));

    for (const SdfPath& path : paths.sorted(touched_, std::identity())) {
        Entry& entry = entries_.at(path);
        const bool used = !entry.users.empty();
        if (used && entry.current) continue;
        MaterialId id = MaterialId::None;
        if (used && entry.surface) {
            Problems problems = entry.surface->problems;
            id = scene.materials().add(finish(*entry.surface, converter, loader, problems));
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
