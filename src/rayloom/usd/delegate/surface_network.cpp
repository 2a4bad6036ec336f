#include "rayloom/usd/delegate/surface_network.h"

#include <pxr/imaging/hd/material.h>
#include <pxr/imaging/hd/tokens.h>

namespace rayloom::usd {
namespace {

constexpr std::array<const char*, kInputCount> kInputNames{
    "diffuseColor", "emissiveColor", "specularColor",      "normal",  "metallic",
    "roughness",    "clearcoat",     "clearcoatRoughness", "opacity", "ior"};

/// A node of the network, or none.
class Node {
public:
    Node(const HdMaterialNetwork2& network, const HdMaterialConnection2& connection)
        : network_(&network), output_(connection.upstreamOutputName.GetString()) {
        if (const auto found = network.nodes.find(connection.upstreamNode); found != network.nodes.end())
            node_ = &found->second;
    }

    explicit operator bool() const { return node_ != nullptr; }
    const std::string& type() const { return node_->nodeTypeId.GetString(); }
    bool readsPrimvar() const { return type().starts_with("UsdPrimvarReader_"); }
    /// The output through which it was reached.
    const std::string& output() const { return output_; }

    Node source(const char* input) const {
        const auto found = node_->inputConnections.find(TfToken(input));
        return {*network_, found == node_->inputConnections.end() || found->second.empty() ? HdMaterialConnection2{}
                                                                                           : found->second.front()};
    }

    VtValue value(const char* name) const {
        const auto found = node_->parameters.find(TfToken(name));
        return found == node_->parameters.end() ? VtValue() : found->second;
    }

    /// Files hold strings where tokens belong, and tokens where strings do.
    std::string string(const char* name) const {
        return value(name).IsHolding<TfToken>() ? value(name).Get<TfToken>().GetString()
                                                : valueOr<std::string>(value(name), "");
    }

    /// One to four numbers. A single one fills every component, and those that a shorter vector lacks come from
    /// `fallback`.
    Vec4 numbers(const char* name, Vec4 fallback) const {
        const VtValue held = value(name);
        const TfToken key(name);
        Problems ignored;
        const std::optional<Primvar> read =
            held.IsEmpty() ? std::nullopt : findPrimvar({{key, {HdInterpolationConstant, held, {}}}}, key, {}, ignored);
        if (!read) return fallback;
        const auto at = [&](int i) { return i < read->components ? read->values[i] : fallback[i]; };
        return read->components == 1 ? Vec4{at(0), at(0), at(0), at(0)} : Vec4{at(0), at(1), at(2), at(3)};
    }

private:
    const HdMaterialNetwork2* network_;
    const HdMaterialNode2* node_ = nullptr;
    std::string output_;
};

Wrap wrapOf(const std::string& name) {
    if (name == "repeat") return Wrap::Repeat;
    if (name == "mirror") return Wrap::Mirror;
    return name == "clamp" ? Wrap::Clamp : Wrap::Black;
}

Channel channelOf(const std::string& output) {
    const size_t index = output.size() == 1 ? std::string_view("rgba").find(output) : std::string_view::npos;
    return index == std::string_view::npos ? Channel::Rgb : static_cast<Channel>(index);
}

class SurfaceReader {
public:
    SurfaceDescription read(const Node& surface) {
        Material& material = result_.material;
        for (size_t index = 0; index < kInputCount; ++index) {
            const auto input = static_cast<Input>(index);
            if (const Vec4 constant = surface.numbers(kInputNames[index], {kNan, kNan, kNan, kNan});
                isFinite(constant.xyz()))
                material.inputs.set(input, constant.xyz());
            if (const Node source = surface.source(kInputNames[index])) connect(input, source);
        }
        material.opacityThreshold = surface.numbers("opacityThreshold", {}).x;
        material.opacityMode =
            surface.string("opacityMode") == "presence" ? OpacityMode::Presence : OpacityMode::Transparent;
        material.specularWorkflow = valueOr(surface.value("useSpecularWorkflow"), 0) != 0;
        if (surface.source("displacement") || surface.numbers("displacement", {}).x != 0)
            result_.problems.emplace_back("displacement is not supported");
        return std::move(result_);
    }

private:
    void connect(Input input, const Node& source) {
        if (source.type() == "UsdUVTexture") return connectTexture(input, source);
        if (!source.readsPrimvar()) return unsupported(source, kInputNames[static_cast<size_t>(input)]);
        result_.material.inputs.set(input, source.numbers("fallback", {}).xyz());
        result_.material.setMap(input, {.attribute = primvarOf(source)});
    }

    void connectTexture(Input input, const Node& texture) {
        InputMap map{.scale = texture.numbers("scale", {1, 1, 1, 1}),
                     .bias = texture.numbers("bias", {}),
                     .wrapS = wrapOf(texture.string("wrapS")),
                     .wrapT = wrapOf(texture.string("wrapT")),
                     .channel = channelOf(texture.output())};
        followCoordinates(texture, map);

        // Left to the file, only colour can be sRGB. Alpha is linear either way, so it shares the colour's texture.
        TextureRequest request =
            TextureRequest::of(valueOr(texture.value("file"), SdfAssetPath(texture.string("file"))), {});
        if (input > Input::Specular && map.channel != Channel::Alpha) request.use = TextureUse::Data;
        request.colorSpace = texture.string("sourceColorSpace");
        result_.textures.push_back({input, request, map, texture.numbers("fallback", {0, 0, 0, 1})});
    }

    /// Goes upstream from a texture's `st`, through any 2D transforms, to a primvar or a constant.
    void followCoordinates(Node node, InputMap& map) {
        constexpr int kMostTransforms = 64;
        const char* input = "st";
        AffineD whole = AffineD::identity();
        map.attribute = attributeName("");
        for (int step = 0; step < kMostTransforms; ++step) {
            const Node source = node.source(input);
            const Vec4 fallback =
                source && source.readsPrimvar() ? source.numbers("fallback", {}) : node.numbers(input, {});
            map.fallbackSt = {fallback.x, fallback.y};
            if (!source) break;
            if (source.type() != "UsdTransform2d") {
                if (source.readsPrimvar()) {
                    map.attribute = primvarOf(source);
                    result_.coordinates.push_back(result_.primvars.back());
                }
                if (!source.readsPrimvar()) unsupported(source, "st");
                break;
            }
            const Vec4 scale = source.numbers("scale", {1, 1, 1, 1});
            const Vec4 shift = source.numbers("translation", {});
            whole = whole * AffineD::translating({shift.x, shift.y, 0}) *
                    AffineD::rotating({0, 0, 1}, GfDegreesToRadians(source.numbers("rotation", {}).x)) *
                    AffineD::scaling({scale.x, scale.y, 1});
            node = source;
            input = "in";
        }
        const auto row = [&](int index) {
            return Vec3d{whole.rows[index].linear.x, whole.rows[index].linear.y, whole.rows[index].translation}
                .as<float>();
        };
        map.sRow = row(0);
        map.tRow = row(1);
    }

    AttributeName primvarOf(const Node& reader) {
        const std::string name = reader.string("varname");
        result_.primvars.emplace_back(name);
        return attributeName(name);
    }

    void unsupported(const Node& source, const char* input) {
        result_.problems.push_back(format("the {} node on '{}' is not supported", source.type(), input));
    }

    SurfaceDescription result_;
};

}  // namespace

SurfaceDescription displaySurface(bool translucent) {
    SurfaceDescription surface{.material = {.opacityMode = OpacityMode::Presence},
                               .primvars = {HdTokens->displayColor}};
    surface.material.setMap(Input::Diffuse, {.attribute = attributeName("displayColor")});
    if (translucent) {
        surface.material.setMap(Input::Opacity, {.attribute = attributeName("displayOpacity")});
        surface.primvars.push_back(HdTokens->displayOpacity);
    }
    return surface;
}

std::optional<SurfaceDescription> readSurface(const VtValue& resource) {
    if (!resource.IsHolding<HdMaterialNetworkMap>()) return {};
    const HdMaterialNetwork2 network = HdConvertToHdMaterialNetwork2(resource.UncheckedGet<HdMaterialNetworkMap>());
    const auto terminal = network.terminals.find(HdMaterialTerminalTokens->surface);
    if (terminal == network.terminals.end()) return {};
    const Node surface(network, terminal->second);
    if (!surface || surface.type() != "UsdPreviewSurface") return {};
    return SurfaceReader().read(surface);
}

}  // namespace rayloom::usd
