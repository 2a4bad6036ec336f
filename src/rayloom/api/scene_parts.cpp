#include "rayloom/api/scene_parts.h"

#include "rayloom/util/scope_exit.h"

namespace rayloom {

const SceneStore& Scene::Parts::committed() const {
    if (edited) throw Error("the scene has edits that are not committed");
    return *store;
}

BindingId Scene::Parts::holdBinding(MaterialId material, size_t holds) {
    if (material != MaterialId::None) requireOwn(material);
    if (!bindingOf_.contains(material)) {
        Material plain;
        plain.setMap(Input::Diffuse, {.attribute = attributeName("displayColor")});
        Materials& all = edit().materials();
        const MaterialId bound = all.add(material == MaterialId::None ? plain : all.material(material));
        const ScopeExit release([&] { all.release(bound); });
        const BindingId binding = all.addBinding({.materials = {bound}, .prim = kNone});
        bindingOf_[material] = binding;
        holds_[binding] = {material, 0};
    }
    holds_[bindingOf_[material]].count += holds;
    return bindingOf_[material];
}

void Scene::Parts::releaseBinding(BindingId binding, size_t holds) {
    holds_.at(binding).count -= holds;
    if (holds_.at(binding).count > 0) return;
    bindingOf_.erase(holds_.extract(binding).mapped().material);
    edit().materials().removeBinding(binding);
}

void Scene::Parts::requireOwn(MeshId mesh) const {
    if (!meshes.contains(mesh)) throw BadArgument("no mesh with id {} was added to the scene", indexOf(mesh));
}

void Scene::Parts::requireOwn(MaterialId material) const {
    if (!materials.contains(material))
        throw BadArgument("no material with id {} was added to the scene", indexOf(material));
}

const Object& Scene::Parts::own(ObjectId object) {
    const Object& found = store->geometry().object(object);
    if (!holds_.contains(found.binding))
        throw BadArgument("object {} is part of the USD stage: edit its prim", indexOf(object));
    return found;
}

Light& Scene::Parts::own(LightId light) {
    if (!lights.contains(light)) throw BadArgument("no light with id {} was added to the scene", indexOf(light));
    return lights[light];
}

}  // namespace rayloom
