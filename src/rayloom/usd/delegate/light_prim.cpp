#include "rayloom/usd/delegate/light_prim.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdLux/blackbody.h>

#include "rayloom/usd/delegate/session.h"

namespace rayloom::usd {
namespace {

/// The one place where a prim's type becomes a kind of light.
std::optional<LightKind> kindOf(const TfToken& type) {
    if (type == HdPrimTypeTokens->sphereLight) return LightKind::Sphere;
    if (type == HdPrimTypeTokens->distantLight) return LightKind::Distant;
    if (type == HdPrimTypeTokens->rectLight) return LightKind::Rect;
    if (type == HdPrimTypeTokens->diskLight) return LightKind::Disk;
    if (type == HdPrimTypeTokens->cylinderLight) return LightKind::Cylinder;
    return {};
}

/// USD's own table is not quite white at 6500 K, as its schema says it should be.
Vec3 temperatureTint(float kelvin) {
    return toVec3(UsdLuxBlackbodyTemperatureAsRgb(kelvin)) / toVec3(UsdLuxBlackbodyTemperatureAsRgb(6500));
}

}  // namespace

const TfTokenVector& LightPrim::types() {
    static const TfTokenVector all{
        HdPrimTypeTokens->sphereLight, HdPrimTypeTokens->distantLight,  HdPrimTypeTokens->rectLight,
        HdPrimTypeTokens->diskLight,   HdPrimTypeTokens->cylinderLight, HdPrimTypeTokens->domeLight,
        HdPrimTypeTokens->light,       HdPrimTypeTokens->meshLight,     HdPrimTypeTokens->pluginLight};
    return all;
}

void LightPrim::Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* dirtyBits) {
    Session& session = *static_cast<Session*>(renderParam);
    session.guarded([&] {
        _UpdateInstancer(delegate, dirtyBits);
        instances_ = Instances::read(*delegate, GetInstancerId(), GetId());
        unread_ = delegate;
        session.enqueue(this);
        *dirtyBits = Clean;
    });
}

void LightPrim::prepare() {
    HdSceneDelegate* const delegate = std::exchange(unread_, nullptr);
    if (delegate == nullptr) return;
    const SdfPath& id = GetId();
    const auto param = [&]<class T>(const TfToken& name, const T& fallback) {
        return valueOr(delegate->GetLightParamValue(id, name), fallback);
    };
    const auto color = [&](const TfToken& name, float fallback) { return toVec3(param(name, GfVec3f(fallback))); };
    visible_ = delegate->GetVisible(id);
    problems_.clear();

    Light light{.kind = kindOf(type_).value_or(LightKind::Sphere),
                .transform = toAffine(param(HdLightTokens->domeOffset, GfMatrix4d(1)) * delegate->GetTransform(id))};
    light.emission = color(HdLightTokens->color, 1) *
                     param(HdLightTokens->intensity, light.kind == LightKind::Distant ? 50000.0F : 1.0F) *
                     std::exp2(param(HdLightTokens->exposure, 0.0F));
    if (param(HdLightTokens->enableColorTemperature, false))
        light.emission = light.emission * temperatureTint(param(HdLightTokens->colorTemperature, 6500.0F));
    light.normalize = param(HdLightTokens->normalize, false);
    light.radius = param(HdLightTokens->radius, light.radius);
    light.width = param(HdLightTokens->width, light.width);
    light.height = param(HdLightTokens->height, light.height);
    light.length = param(HdLightTokens->length, light.length);
    light.angle = param(HdLightTokens->angle, light.angle);
    light.shaping = {param(HdLightTokens->shapingConeAngle, light.shaping.coneAngle),
                     param(HdLightTokens->shapingConeSoftness, 0.0F), param(HdLightTokens->shapingFocus, 0.0F),
                     color(HdLightTokens->shapingFocusTint, 0)};
    if (!param(HdLightTokens->shadowEnable, true)) light.links.shadowing = LinkGroup::Nothing;
    light_ = light;

    lightLink_ = param(HdTokens->lightLink, TfToken());
    shadowLink_ = param(HdTokens->shadowLink, TfToken());
    cameraVisible_ = param(TfToken("cameraVisibility"), true);
    texture_ = TextureRequest::ofLight(param(HdLightTokens->textureFile, SdfAssetPath()), {}, {});

    const TfToken layout = param(HdLightTokens->textureFormat, TfToken("automatic"));
    if (!texture_.file.empty() && layout != "automatic" && layout != "latlong")
        problems_.push_back(format("its {} texture is read as latlong", layout.GetString()));
    if (!param(HdLightTokens->shapingIesFile, SdfAssetPath()).GetAssetPath().empty())
        problems_.emplace_back("IES profiles are not supported");
    if (param(HdLightTokens->diffuse, 1.0F) != 1 || param(HdLightTokens->specular, 1.0F) != 1)
        problems_.emplace_back("its diffuse and specular factors are ignored");
    if (!isFinite(light.emission) || !light.transform.isFinite())
        problems_.emplace_back("it is left out: its strength or its transform is not finite");
}

void LightPrim::Finalize(HdRenderParam* renderParam) { static_cast<Session*>(renderParam)->remove(this); }

void LightPrim::apply(Session& session) {
    SceneStore& scene = *session.scene();
    const bool isDome = type_ == HdPrimTypeTokens->domeLight;
    if (!visible_ || !(isDome || kindOf(type_))) {
        if (visible_) session.warnings().report(GetId(), {"it is skipped: this kind of light is not supported"});
        return withdraw(scene);
    }

    Problems problems = problems_;
    Light light = light_;
    light.links.lit = session.linkGroup(lightLink_);
    if (light.links.shadowing != LinkGroup::Nothing) light.links.shadowing = session.linkGroup(shadowLink_);
    // The loader takes its hold before the old lights let go of theirs, so an edit decodes nothing again.
    const bool textured = !texture_.file.empty() && (isDome || light.kind == LightKind::Rect);
    TextureLoader loader(scene.textures(), {&texture_, textured ? 1U : 0U});
    if (textured) light.texture = loader.get(texture_, problems);

    // Last first, so that each instance gets its id back, by which ReSTIR knows it.
    for (; !lights_.empty(); lights_.pop_back()) scene.lights().remove(lights_.back());
    size_t domeCount = 0;
    const auto fault = faultIn([&] {
        const Instances::Transforms instances = instances_.transforms(problems);
        for (size_t i = 0; i < instances.size(); ++i) {
            light.transform = instances[i] * light_.transform;
            const Environment dome{light.transform, light.emission, light.texture, light.links,
                                   cameraVisible_ && session.options().showDomes};
            if (!isDome) {
                lights_.push_back(scene.lights().add(light));
            } else if (domeCount < environments_.size()) {
                scene.lights().setEnvironment(environments_[domeCount++], dome);
            } else {
                environments_.push_back(scene.lights().addEnvironment(dome));
                ++domeCount;
            }
        }
    });
    if (fault) problems.push_back(format("it is left out: {}", *fault));
    for (; environments_.size() > domeCount; environments_.pop_back())
        scene.lights().removeEnvironment(environments_.back());
    session.warnings().report(GetId(), problems);
}

void LightPrim::withdraw(SceneStore& scene) {
    for (const LightId id : std::exchange(lights_, {})) scene.lights().remove(id);
    for (const EnvironmentId id : std::exchange(environments_, {})) scene.lights().removeEnvironment(id);
}

}  // namespace rayloom::usd
