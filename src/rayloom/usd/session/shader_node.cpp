#include "rayloom/usd/session/shader_node.h"

#include <pxr/usd/usdShade/nodeGraph.h>
#include <pxr/usd/usdShade/shader.h>

#include <set>

#include "rayloom/usd/assets/color_space.h"
#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {
namespace {

bool isAmong(ShaderNode::Names names, std::string_view name) { return std::ranges::count(names, name) > 0; }

/// Whether following an input's connections, through node graphs, ends at no value and no shader, or never ends.
bool dangles(UsdAttribute attribute) {
    for (std::set<SdfPath> visited; attribute && visited.insert(attribute.GetPath()).second;) {
        const bool isOutput = UsdShadeOutput::IsOutput(attribute);
        if (isOutput && !attribute.GetPrim().IsA<UsdShadeNodeGraph>()) return false;
        SdfPathVector targets;
        attribute.GetConnections(&targets);
        if (targets.empty()) return isOutput;
        attribute = attribute.GetStage()->GetAttributeAtPath(targets.front());
    }
    return true;
}

}  // namespace

ShaderNode::ShaderNode(ShaderNetwork& network, const HdMaterialConnection2& connection)
    : network_(&network), path_(connection.upstreamNode), output_(connection.upstreamOutputName.GetString()) {
    if (const auto found = network.graph.nodes.find(path_); found != network.graph.nodes.end()) node_ = &found->second;
}

ShaderNode ShaderNode::terminal(ShaderNetwork& network, const TfToken& name) {
    const auto found = network.graph.terminals.find(name);
    return {network, found == network.graph.terminals.end() ? HdMaterialConnection2{} : found->second};
}

UsdPrim ShaderNode::prim() const { return network_->material ? network_->material.GetPrimAtPath(path_) : UsdPrim(); }

void ShaderNode::expectInputs(Names connectable, Names constants) const {
    const auto isKnown = [&](std::string_view name) { return isAmong(connectable, name) || isAmong(constants, name); };
    const auto checkName = [&](const std::string& name) {
        // Hydra keeps metadata among the values, and programs keep notes there, both under a namespace.
        if (!isKnown(name) && name.find(':') == std::string::npos)
            note("input '{}' is ignored: '{}' has no such input", name, type());
    };
    for (const auto& [name, value] : node_->parameters) checkName(name);
    for (const auto& [name, sources] : node_->inputConnections) {
        checkName(name);
        if (isAmong(constants, name.GetString())) note("the node on '{}' is ignored: it takes only a value", name);
        if (sources.size() > 1) note("input '{}' has several connections, and only the first counts", name);
    }

    const UsdPrim shader = prim();
    for (const TfToken& name : shader ? shader.GetAuthoredPropertyNames() : TfTokenVector()) {
        const std::string& text = name.GetString();
        if (isKnown(text)) note("attribute '{}' is ignored: its name lacks the inputs namespace", text);
        if (const UsdShadeInput input(shader.GetAttribute(name)); input && dangles(input))
            note("the connection of '{}' leads to no shader's output", input.GetBaseName());
    }
}

ShaderNode ShaderNode::source(const char* input) const {
    const auto found = node_->inputConnections.find(TfToken(input));
    const bool isConnected = found != node_->inputConnections.end() && !found->second.empty();
    ShaderNode upstream(*network_, isConnected ? found->second.front() : HdMaterialConnection2{});
    if (isConnected && !upstream) note("the connection of '{}' leads to no shader's output", input);
    return upstream;
}

VtValue ShaderNode::value(const std::string& input) const {
    const auto found = node_->parameters.find(TfToken(input));
    return found == node_->parameters.end() ? VtValue() : found->second;
}

std::string ShaderNode::string(const std::string& input) const {
    const VtValue held = value(input);
    return held.IsHolding<TfToken>() ? held.Get<TfToken>().GetString() : valueOr<std::string>(held, "");
}

std::optional<size_t> ShaderNode::choice(const char* input, Names names) const {
    const std::string authored = string(input);
    const auto found = std::ranges::find(names, TfStringToLowerAscii(authored), TfStringToLowerAscii);
    if (found != names.end()) return found - names.begin();
    if (!authored.empty()) note("input '{}' is ignored: '{}' is none of its values", input, authored);
    return {};
}

std::optional<Vec4> ShaderNode::findNumbers(const char* input, Vec4 fallback) const {
    VtValue held = value(input);
    if (held.IsEmpty()) return {};
    if (held.IsHolding<bool>()) held.Cast<int>();
    const TfToken key(input);
    Problems faults;
    if (const auto read = readPrimvar(key, {HdInterpolationConstant, held}, {}, faults); read && faults.empty()) {
        const auto at = [&](int i) { return i < read->components ? read->values[i] : fallback[i]; };
        return read->components == 1 ? Vec4{at(0), at(0), at(0), at(0)} : Vec4{at(0), at(1), at(2), at(3)};
    }
    note("input '{}' is ignored: it is not one to four finite numbers", input);
    return {};
}

UsdAttribute ShaderNode::attribute(const char* input) const {
    const UsdPrim shader = prim();
    const UsdShadeInput own = shader ? UsdShadeShader(shader).GetInput(TfToken(input)) : UsdShadeInput();
    const UsdShadeAttributeVector producers = own ? own.GetValueProducingAttributes() : UsdShadeAttributeVector();
    return producers.empty() ? UsdAttribute() : producers.front();
}

std::string ShaderNode::inheritedColorSpace(const char* input) const {
    const UsdAttribute producer = attribute(input);
    return usd::inheritedColorSpace(producer ? producer.GetPrim() : prim());
}

}  // namespace rayloom::usd
