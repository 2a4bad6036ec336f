#include "rayloom/api/scene_parts.h"

#include "rayloom/util/scope_exit.h"

namespace rayloom {

const SceneStore& Scene::Parts::committed() const {
    if (edited) throw Error("the scene has edits that are not committed");
    return *store;
}

BindingId Scene::Parts::holdAppearance(MaterialId material, size_t holds) {
    if (material != MaterialId::None) requireOwn(material);
    if (!appearanceOf_.contains(material)) {
        Material plain;
        plain.setMap(Input::Diffuse, {.attribute = attributeName("displayColor")});
        Materials& all = edit().materials();
        const MaterialId bound = all.add(material == MaterialId::None ? plain : all.material(material));
        const ScopeExit release([&] { all.release(bound); });
        const BindingId appearance = all.addBinding({.materials = {bound}, .prim = kNone});
        appearanceOf_[material] = appearance;
        holds_[appearance] = {material, 0};
    }
    holds_[appearanceOf_[material]].count += holds;
    return appearanceOf_[material];
}

void Scene::Parts::releaseAppearance(BindingId appearance, size_t holds) {
    holds_.at(appearance).count -= holds;
    if (holds_.at(appearance).count > 0) return;
    appearanceOf_.erase(holds_.extract(appearance).mapped().material);
    edit().materials().removeBinding(appearance);
}

void Scene::Parts::requireOwn(MeshId mesh) const {
    if (!meshes.contains(mesh)) throw BadArgument("no mesh with id {} was added to the scene", indexOf(mesh));
}

void Scene::Parts::requireOwn(MaterialId material) const {
    if (!materials.contains(material))
        throw BadArgument("no material with id {} was added to the scene", indexOf(material));
}

const Object& Scene::Parts::own(ObjectId object) {
    const Object& found = store->geometry().currentObject(object);
    if (!holds_.contains(found.appearance))
        throw BadArgument("object {} is part of the USD stage: edit its prim", indexOf(object));
    return found;
}

Light& Scene::Parts::own(LightId light) {
    if (!lights.contains(light)) throw BadArgument("no light with id {} was added to the scene", indexOf(light));
    return lights[light];
}

}  // namespace rayloom
