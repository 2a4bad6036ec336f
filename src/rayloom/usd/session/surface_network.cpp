#include "rayloom/usd/session/surface_network.h"

#include <pxr/imaging/hd/tokens.h>

#include <set>

#include "rayloom/usd/session/shader_node.h"

namespace rayloom::usd {
namespace {

/// In the order of `Input`, and then those that are not drawn. Path tracing has no use for `occlusion`, and `specular`
/// is no input at all, but Blender writes it in every material.
constexpr std::array kSurfaceInputs{
    "diffuseColor",       "emissiveColor", "specularColor", "normal",       "metallic",  "roughness", "clearcoat",
    "clearcoatRoughness", "opacity",       "ior",           "displacement", "occlusion", "specular"};

const char* nameOf(Input input) { return kSurfaceInputs[static_cast<size_t>(input)]; }
bool isColor(Input input) { return input <= Input::Specular; }

bool readsPrimvar(const ShaderNode& node) {
    const std::string& type = node.type();
    return type.starts_with("UsdPrimvarReader_") && !type.ends_with("string") && !type.ends_with("matrix");
}

std::optional<Wrap> wrapOf(const ShaderNode& texture, const char* input) {
    constexpr std::array kNames{"black", "clamp", "repeat", "mirror", "useMetadata"};
    constexpr std::array kWraps{Wrap::Black, Wrap::Clamp, Wrap::Repeat, Wrap::Mirror};
    const size_t index = texture.choice(input, kNames).value_or(kWraps.size());
    return index < kWraps.size() ? std::optional(kWraps[index]) : std::nullopt;
}

TfToken colorSpaceOfInput(const ShaderNode& node, const char* input) {
    const std::string own = node.ownColorSpace(input);
    return TfToken(own.empty() ? node.inheritedColorSpace(input) : own);
}

/// The most particular opinion wins. One that a whole subtree inherits is about its colours, not its data.
std::string colorSpaceOfFile(const ShaderNode& texture, TextureUse use) {
    if (std::string own = texture.ownColorSpace("file"); !own.empty()) return own;
    // The second is the older name of the first.
    for (const char* input : {"sourceColorSpace", "isSRGB"}) {
        if (texture.value(input).IsHolding<bool>()) return texture.value(input).Get<bool>() ? "sRGB" : "raw";
        if (std::string source = texture.string(input); !source.empty() && source != "auto") return source;
    }
    return use == TextureUse::Data ? "" : texture.inheritedColorSpace("file");
}

class SurfaceReader {
public:
    explicit SurfaceReader(ShaderNetwork& network) : network_(&network) {}

    SurfaceDescription read(const ShaderNode& surface) {
        surface.expectInputs(kSurfaceInputs, std::array{"opacityThreshold", "opacityMode", "useSpecularWorkflow"});
        for (size_t index = 0; index < kInputCount; ++index) {
            const auto input = static_cast<Input>(index);
            if (const auto constant = surface.findNumbers(nameOf(input)))
                setConstant(input, constant->xyz(), surface, nameOf(input));
            if (const ShaderNode source = surface.source(nameOf(input))) connect(input, source);
        }
        Material& material = result_.material;
        material.opacityThreshold = surface.numbers("opacityThreshold").x;
        if (surface.choice("opacityMode", std::array{"transparent", "presence"}) == 1U)
            material.opacityMode = OpacityMode::Presence;
        material.specularWorkflow = surface.numbers("useSpecularWorkflow").x != 0;
        checkOtherTerminals(surface);
        result_.problems = std::move(network_->problems);
        return std::move(result_);
    }

private:
    void note(std::string problem) { network_->problems.push_back(std::move(problem)); }

    void noteUnsupported(const ShaderNode& source, const char* input) {
        note(format("the '{}' node on '{}' is not supported", source.type(), input));
    }

    void checkOtherTerminals(const ShaderNode& surface) {
        const auto displaces = [](const ShaderNode& node) {
            return node && (node.type() != "UsdPreviewSurface" || node.source("displacement") ||
                            node.numbers("displacement").x != 0);
        };
        if (displaces(surface) || displaces(ShaderNode::terminal(*network_, HdMaterialTerminalTokens->displacement)))
            note("displacement is not supported");
        if (ShaderNode::terminal(*network_, HdMaterialTerminalTokens->volume)) note("volumes are not supported");
    }

    void setConstant(Input input, Vec3 value, const ShaderNode& node, const char* name) {
        result_.material.inputs.set(input, value);
        if (isColor(input)) result_.colors.push_back({input, value, colorSpaceOfInput(node, name)});
    }

    void connect(Input input, const ShaderNode& source) {
        if (source.type() == "UsdUVTexture") return connectTexture(input, source);
        if (!readsPrimvar(source)) return noteUnsupported(source, nameOf(input));
        setConstant(input, source.numbers("fallback").xyz(), source, "fallback");
        result_.material.setMap(input, {.attribute = attributeName(primvarOf(source))});
    }

    void connectTexture(Input input, const ShaderNode& texture) {
        texture.expectInputs(std::array{"st"}, std::array{"file", "wrapS", "wrapT", "fallback", "scale", "bias",
                                                          "sourceColorSpace", "isSRGB"});
        InputMap map{.scale = texture.numbers("scale", {1, 1, 1, 1}),
                     .bias = texture.numbers("bias"),
                     .channel = channelOf(texture)};
        TextureRequest request = TextureRequest::of(
            valueOr(texture.value("file"), SdfAssetPath(texture.string("file"))), texture.attribute("file"));
        if (request.file.empty()) {
            note(format("the texture on '{}' has no file, so its fallback stands in", nameOf(input)));
        } else {
            followCoordinates(texture, map);
        }
        // Alpha is the same in every colour space, so it shares the colour's texture.
        request.use = isColor(input) || map.channel == Channel::Alpha ? TextureUse::Color : TextureUse::Data;
        request.colorSpace = colorSpaceOfFile(texture, request.use);
        result_.textures.push_back({input,
                                    request,
                                    map,
                                    {wrapOf(texture, "wrapS"), wrapOf(texture, "wrapT")},
                                    texture.numbers("fallback", {0, 0, 0, 1}),
                                    isColor(input) ? colorSpaceOfInput(texture, "fallback") : TfToken("data")});
    }

    Channel channelOf(const ShaderNode& texture) {
        // The last is from the first version of the specification.
        constexpr std::array<std::string_view, 6> kOutputs{"r", "g", "b", "a", "rgb", "rgba"};
        const size_t index = std::ranges::find(kOutputs, texture.output()) - kOutputs.begin();
        if (index == kOutputs.size()) note(format("a texture has no output '{}', so rgb stands in", texture.output()));
        return min(static_cast<Channel>(index), Channel::Rgb);
    }

    /// Goes upstream from a texture's `st`, through any 2D transforms, to a primvar or a constant.
    void followCoordinates(ShaderNode node, InputMap& map) {
        const char* input = "st";
        AffineD whole = AffineD::identity();
        std::set<SdfPath> visited;
        ShaderNode source = node.source(input);
        for (; source && source.type() == "UsdTransform2d"; source = node.source(input)) {
            if (!visited.insert(source.path()).second) break;
            source.expectInputs(std::array{"in"}, std::array{"scale", "rotation", "translation"});
            const Vec4 scale = source.numbers("scale", {1, 1, 1, 1});
            const Vec4 shift = source.numbers("translation");
            whole = whole * AffineD::translating({shift.x, shift.y, 0}) *
                    AffineD::rotating({0, 0, 1}, GfDegreesToRadians(source.numbers("rotation").x)) *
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

        std::optional<Vec4> constant = source ? std::nullopt : node.findNumbers(input);
        std::string primvar;
        if (source && readsPrimvar(source)) {
            constant = source.numbers("fallback");
            primvar = primvarOf(source);
        } else if (source && visited.contains(source.path())) {
            note("the transforms of a texture's coordinates form a cycle");
        } else if (source) {
            noteUnsupported(source, input);
        } else if (!constant) {
            note("a texture has no coordinates connected, so it reads the primvar st");
            primvar = result_.primvars.emplace_back("st");
        }
        if (!primvar.empty()) result_.coordinates.emplace_back(primvar);
        map.attribute = attributeName(primvar);
        if (constant) map.fallbackSt = {constant->x, constant->y};
    }

    std::string primvarOf(const ShaderNode& reader) {
        reader.expectInputs({}, std::array{"varname", "fallback"});
        std::string name = reader.string("varname");
        if (constexpr std::string_view kNamespace = "primvars:"; name.starts_with(kNamespace)) {
            note(format("the varname '{}' is read without its namespace", name));
            name.erase(0, kNamespace.size());
        }
        if (name.empty()) {
            note("a primvar reader has no varname, so its fallback stands in");
        } else {
            result_.primvars.emplace_back(name);
        }
        return name;
    }

    ShaderNetwork* network_;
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

std::optional<SurfaceDescription> readSurface(const VtValue& resource, const UsdPrim& material) {
    if (!resource.IsHolding<HdMaterialNetworkMap>()) return {};
    ShaderNetwork network{HdConvertToHdMaterialNetwork2(resource.UncheckedGet<HdMaterialNetworkMap>()), material};
    const ShaderNode surface = ShaderNode::terminal(network, HdMaterialTerminalTokens->surface);
    if (!surface || surface.type() != "UsdPreviewSurface") return {};
    return SurfaceReader(network).read(surface);
}

}  // namespace rayloom::usd
