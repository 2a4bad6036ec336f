#include "rayloom/usd/session/placed_light.h"

#include <pxr/usd/usdLux/lightAPI.h>

#include "rayloom/usd/assets/texture_loader.h"
#include "rayloom/usd/session/session.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom::usd {
namespace {

LinkGroup groupOf(const UsdCollectionAPI& collection, LinkGroups& groups) {
    UsdCollectionMembershipQuery query = collection.ComputeMembershipQuery();
    const SdfPathExpression expression = collection.ResolveCompleteMembershipExpression();
    // A link includes the root by default, which would hide its expression.
    if (!expression.IsEmpty() && !collection.GetIncludeRootAttr().HasAuthoredValue() &&
        !collection.GetIncludesRel().HasAuthoredTargets() && !collection.GetExcludesRel().HasAuthoredTargets()) {
        query = {};
        query.SetExpressionEvaluator({collection.GetPrim().GetStage(), expression});
    }
    const auto& rules = query.GetAsPathExpansionRuleMap();
    const auto root = rules.find(SdfPath::AbsoluteRootPath());
    if (!query.HasExcludes() && root != rules.end() && root->second != UsdTokens->explicitOnly)
        return LinkGroup::Everything;
    return groups.ofCollection(query, expression.GetText());
}

}  // namespace

void PlacedLight::gather() {
    if (!source) return;
    description = LightDescription::read(type_, source->prim, source->time());
    if (description.variesWithTime) source->followTime();
}

void PlacedLight::link(LinkGroups& groups) {
    links_.clear();
    for (const Placement& placement : placements) {
        LightLinks links{groups.ofCategory(description.lightLink), groups.ofCategory(description.shadowLink)};
        // Inside an instance, a collection names that instance's prims.
        if (const UsdPrim prim =
                description.hasCollections ? source->prim.GetStage()->GetPrimAtPath(placement.path) : UsdPrim()) {
            const UsdLuxLightAPI light(prim);
            links = {groupOf(light.GetLightLinkCollectionAPI(), groups),
                     groupOf(light.GetShadowLinkCollectionAPI(), groups)};
        }
        if (description.light.links.shadowing == LinkGroup::Nothing) links.shadowing = LinkGroup::Nothing;
        links_.push_back(links);
    }
}

void PlacedLight::apply(Session& session) {
    SceneStore& scene = *session.scene();
    const Options& options = session.options();
    const auto shows = [&](const Placement& placement) {
        return placement.visible && session.filter().admitsTag(placement.renderTag);
    };
    if (std::ranges::none_of(placements, shows) || links_.size() != placements.size()) return withdraw(scene);
    Problems problems = description.problems;
    const ScopeExit report([&] { session.warnings().report(sortKey().first, problems); });
    if (!description.isDrawn) return withdraw(scene);

    Light light = description.light;
    const Vec3 color = description.color;
    const Vec3 tint = description.temperatureTint;
    light.emission = light.emission * session.colors().fromSpace(color, description.colorSpace, problems) *
                     session.colors().fromSpace(tint, {}, problems);
    light.cameraVisible = description.cameraVisible.value_or(description.isDome || options.visibleLights);
    // The loader takes its hold before the old lights let go of theirs, so an edit decodes nothing again.
    TextureRequest texture = description.texture;
    texture.renderingSpace = options.colorSpace;
    TextureLoader loader(scene.textures(), {&texture, texture.file.empty() ? 0U : 1U});
    if (!texture.file.empty()) light.texture = loader.get(texture, problems);

    // Last first, so that each instance gets its id back, by which ReSTIR knows it.
    for (; !lights_.empty(); lights_.pop_back()) scene.lights().remove(lights_.back());
    size_t domeCount = 0;
    const auto add = [&] {
        const Environment dome{light.transform, light.emission, light.texture, light.links,
                               light.cameraVisible && options.showDomes};
        if (!light.transform.isFinite()) {
            problems.emplace_back("it is left out where its transform is not finite");
        } else if (!description.isDome) {
            lights_.push_back(scene.lights().add(light));
        } else if (domeCount < environments_.size()) {
            scene.lights().setEnvironment(environments_[domeCount++], dome);
        } else {
            environments_.push_back(scene.lights().addEnvironment(dome));
            ++domeCount;
        }
    };
    const auto fault = faultIn([&] {
        for (size_t place = 0; place < placements.size(); ++place) {
            if (!shows(placements[place])) continue;
            light.links = links_[place];
            const Instances::Transforms instances = Instances(placements[place]).transforms(problems);
            for (size_t i = 0; i < instances.size(); ++i) {
                light.transform = instances[i] * description.light.transform;
                add();
            }
        }
    });
    if (fault) problems.push_back(format("it is left out: {}", *fault));
    for (; environments_.size() > domeCount; environments_.pop_back())
        scene.lights().removeEnvironment(environments_.back());
}

void PlacedLight::withdraw(SceneStore& scene) {
    for (const LightId id : std::exchange(lights_, {})) scene.lights().remove(id);
    for (const EnvironmentId id : std::exchange(environments_, {})) scene.lights().removeEnvironment(id);
}

}  // namespace rayloom::usd
