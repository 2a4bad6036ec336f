#include "rayloom/usd/reader/binding_resolver.h"

#include <pxr/usd/usdShade/materialBindingAPI.h>

#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {
namespace {

using Api = UsdShadeMaterialBindingAPI;

template <class Map, class Make> auto once(Map& map, const SdfPath& key, const Make& make) {
    auto found = map.find(key);
    if (found == map.end()) found = map.emplace(std::piecewise_construct, std::tuple(key), std::tuple()).first;
    std::call_once(found->second.flag, [&] { found->second.value = make(); });
    return found->second.value;
}

}  // namespace

std::shared_ptr<const BindingResolver::Bindings> BindingResolver::read(const UsdPrim& prim) const {
    const TfTokenVector names = prim.GetAuthoredPropertyNames(Api::CanContainPropertyName);
    if (names.empty()) return nullptr;
    auto bindings = std::make_shared<Bindings>();
    for (const TfToken& name : names) {
        const UsdRelationship relationship = prim.GetRelationship(name);
        if (!relationship) continue;
        // material:binding[:PURPOSE], or material:binding:collection[:PURPOSE]:NAME.
        const TfTokenVector parts = SdfPath::TokenizeIdentifierAsTokens(name);
        const bool byCollection = parts.size() > 3 && parts[2] == "collection";
        const size_t plainSize = byCollection ? 4 : 2;
        if (parts.size() > plainSize + 1 || parts[1] != "binding") continue;
        Binding binding{.purpose = parts.size() > plainSize ? parts[byCollection ? 3 : 2] : TfToken(),
                        .beatsDescendants =
                            Api::GetMaterialBindingStrength(relationship) == UsdShadeTokens->strongerThanDescendants};
        if (std::ranges::count(purposes_, binding.purpose) == 0) continue;

        UsdCollectionAPI collection;
        if (byCollection) {
            const Api::CollectionBinding both(relationship);
            binding.target = both.GetMaterialPath();
            collection = both.GetCollection();
        } else {
            binding.target = Api::DirectBinding(relationship).GetMaterialPath();
        }
        if (binding.target.IsEmpty() || (byCollection && !collection.GetPrim())) continue;
        if (const UsdPrim material = stage_->GetPrimAtPath(binding.target);
            material && material.IsA<UsdShadeMaterial>())
            binding.material = sourceOf(material).GetPath();
        if (byCollection) bindings->collections.add(collection.ComputeMembershipQuery());
        (byCollection ? bindings->byCollection : bindings->direct).push_back(binding);
    }
    bindings->lacksApi = !prim.HasAPI<Api>();
    return bindings;
}

std::shared_ptr<const BindingResolver::Scope> BindingResolver::scopeOf(const SdfPath& path) {
    if (!path.IsPrimPath()) return nullptr;
    std::shared_ptr<const Scope> above = sharedScopeOf(path.GetParentPath());
    const UsdPrim prim = stage_->GetPrimAtPath(path);
    if (!prim) return above;
    std::shared_ptr<const Bindings> own;
    if (prim.IsInstanceProxy()) {
        const UsdPrim source = prim.GetPrimInPrototype();
        own = once(inPrototypes_, source.GetPath(), [&] { return read(source); });
    }
    // A collection names other prims in each instance.
    if (!prim.IsInstanceProxy() || (own && !own->byCollection.empty())) own = read(prim);
    return own ? std::make_shared<Scope>(Scope{std::move(own), std::move(above)}) : above;
}

std::shared_ptr<const BindingResolver::Scope> BindingResolver::sharedScopeOf(const SdfPath& path) {
    return once(ancestors_, path, [&] { return scopeOf(path); });
}

BindingResolver::Bound BindingResolver::resolve(const SdfPath& path, Problems& problems) {
    const std::shared_ptr<const Scope> nearest = scopeOf(path);
    Bound bound;
    for (const TfToken& purpose : purposes_) {
        const Scope* winner = nullptr;
        const Binding* won = nullptr;
        // Returns whether the binding wins so far.
        const auto offer = [&](const Binding& binding, const Scope* scope) {
            if (binding.purpose != purpose || (winner != nullptr && winner != scope && !binding.beatsDescendants))
                return false;
            won = &binding;
            winner = scope;
            return true;
        };
        for (const Scope* scope = nearest.get(); scope != nullptr; scope = scope->above.get()) {
            const Bindings& own = *scope->own;
            for (const Binding& binding : own.direct) offer(binding, scope);
            if (own.byCollection.empty()) continue;
            bound.isFragile = true;
            for (const uint32_t number : own.collections.containing(path)) {
                if (offer(own.byCollection[number], scope)) break;
            }
        }
        if (won == nullptr) continue;
        bound.material = won->material;
        if (won->material.IsEmpty()) {
            problems.push_back(format("it is bound to '{}', but there is no such material, so displayColor stands in",
                                      won->target.GetString()));
            bound.isFragile = true;
        } else if (winner->own->lacksApi) {
            problems.emplace_back("its material is bound without MaterialBindingAPI, and is used all the same");
        }
        break;
    }
    return bound;
}

}  // namespace rayloom::usd
