// A scene's materials and lights.
#include <deque>

#include "rayloom/api/colors.h"
#include "rayloom/api/scene_parts.h"

namespace rayloom {

MaterialId Scene::addMaterial(const Surface& surface) {
    SceneStore& store = parts_->edit();
    Material material{.opacityThreshold = surface.opacityThreshold};
    std::deque<Paint> paints;
    const auto set = [&](Input input, const char* name, const Array& array) {
        const bool isColor = input == Input::Diffuse || input == Input::Emissive;
        const Paint& paint = paints.emplace_back(*device_, store.textures(), Argument(name, array),
                                                 isColor ? ColorSpace::Srgb : ColorSpace::Linear);
        if (paint.texture == TextureId::None) {
            if (input == Input::Normal) throw Argument(name, array).wrongShape("(H, W, 3)");
            return material.inputs.set(input, paint.constant);
        }
        InputMap map{.texture = paint.texture};
        if (input == Input::Normal) {
            map.scale = {2, 2, 2, 1};
            map.bias = {-1, -1, -1, 0};
        }
        const bool hasAlpha = array.shape.size() == 3 && array.shape.back() % 2 == 0;
        if (input == Input::Opacity && hasAlpha) map.channel = Channel::Alpha;
        material.setMap(input, map);
    };
    set(Input::Diffuse, "color", surface.color);
    set(Input::Emissive, "emission", surface.emission);
    set(Input::Metallic, "metallic", surface.metallic);
    set(Input::Roughness, "roughness", surface.roughness);
    set(Input::Clearcoat, "clearcoat", surface.clearcoat);
    set(Input::ClearcoatRoughness, "clearcoat_roughness", surface.clearcoatRoughness);
    set(Input::Opacity, "opacity", surface.opacity);
    set(Input::Ior, "ior", surface.ior);
    if (surface.normal) set(Input::Normal, "normal", *surface.normal);
    return *parts_->materials.insert(store.materials().add(material));
}

void Scene::removeMaterial(MaterialId material) {
    parts_->requireOwn(material);
    parts_->materials.erase(parts_->materials.find(material));
    parts_->edit().materials().release(material);
}

LightId Scene::addLight(Light light, const Array& color, const Array& transform) {
    light.transform = Inputs(*device_).transform({"transform", transform}) * light.transform;
    SceneStore& store = parts_->edit();
    const Paint paint(*device_, store.textures(), {"color", color}, ColorSpace::Srgb);
    if (paint.texture != TextureId::None && light.kind != LightKind::Rect)
        throw BadArgument("color is an image, which only a rect light can have");
    light.emission = light.emission * paint.constant;
    light.texture = paint.texture;
    return parts_->lights.emplace(store.lights().add(light), light).first->first;
}

void Scene::moveLight(LightId light, const Array& transform) {
    Light& stored = parts_->own(light);
    stored.transform = Inputs(*device_).transform({"transform", transform});
    parts_->edit().lights().set(light, stored);
}

void Scene::removeLight(LightId light) {
    parts_->own(light);
    parts_->edit().lights().remove(light);
    parts_->store->worlds().forget(light);
    parts_->lights.erase(light);
}

void Scene::setEnvironment(Environment environment, const Array& color, const Array& transform) {
    environment.transform = Inputs(*device_).transform({"transform", transform}) * environment.transform;
    SceneStore& store = parts_->edit();
    const Paint paint(*device_, store.textures(), {"color", color}, ColorSpace::Srgb);
    environment.radiance = environment.radiance * paint.constant;
    environment.texture = paint.texture;
    if (parts_->environment) return store.lights().setEnvironment(*parts_->environment, environment);
    parts_->environment = store.lights().addEnvironment(environment);
}

}  // namespace rayloom
