#pragma once

#include <pxr/imaging/hd/material.h>
#include <pxr/usd/usd/prim.h>

#include <span>

#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

struct ShaderNetwork {
    HdMaterialNetwork2 graph;
    /// Invalid where the stage is not known.
    UsdPrim material;
    /// Nodes note here what they cannot give as it is authored.
    Problems problems;
};

/// A node of a network, or none.
class ShaderNode {
public:
    using Names = std::span<const char* const>;

    ShaderNode(ShaderNetwork& network, const HdMaterialConnection2& connection);
    static ShaderNode terminal(ShaderNetwork& network, const TfToken& name);

    explicit operator bool() const { return node_ != nullptr; }
    const SdfPath& path() const { return path_; }
    const std::string& type() const { return node_->nodeTypeId.GetString(); }
    /// The output through which it was reached.
    const std::string& output() const { return output_; }

    /// Notes any other input, a connection to one of the `constants`, and a connection that leads nowhere.
    void expectInputs(Names connectable, Names constants) const;

    ShaderNode source(const char* input) const;
    VtValue value(const std::string& input) const;
    /// Files hold strings where tokens belong, and tokens where strings do.
    std::string string(const std::string& input) const;
    /// The index of the input's value among `names`. Nothing if it is unset or none of them.
    std::optional<size_t> choice(const char* input, Names names) const;
    /// One to four numbers. A single one fills every component, and those that a shorter vector lacks come from
    /// `fallback`.
    std::optional<Vec4> findNumbers(const char* input, Vec4 fallback = {}) const;
    Vec4 numbers(const char* input, Vec4 fallback = {}) const {
        return findNumbers(input, fallback).value_or(fallback);
    }

    /// The attribute on the stage that gives an input its value, which may be one of the material's interface.
    UsdAttribute attribute(const char* input) const;
    /// By the input's metadata.
    std::string ownColorSpace(const char* input) const { return string(std::string("colorSpace:") + input); }
    /// By ColorSpaceAPI.
    std::string inheritedColorSpace(const char* input) const;

private:
    template <class... Values> void note(const char* pattern, const Values&... values) const {
        network_->problems.push_back(format(pattern, values...));
    }
    UsdPrim prim() const;

    ShaderNetwork* network_;
    const HdMaterialNode2* node_ = nullptr;
    SdfPath path_;
    std::string output_;
};

}  // namespace rayloom::usd
