// Stages written out as text.
#pragma once

#include <fmt/format.h>

#include <fstream>

#include "rayloom/usd/stage/stage.h"
#include "support/on_each_device.h"

namespace rayloom::test {

/// Each test has a folder of its own. Unless it brings another, its stage has an orthographic camera at
/// z = 10 that sees x and y from -4 to 4, so that each of the 64 by 64 pixels is 1/8 wide.
class WithStage : public OnEachDevice {
protected:
    static constexpr uint32_t kSide = 64;

    void SetUp() override;
    void TearDown() override;

    std::filesystem::path write(const std::string& name, std::string_view contents) const;
    /// Rows from the top, with one to four channels of 8 or 16 bits.
    void writePng(const std::string& name, uint32_t width, int channels, const std::vector<uint16_t>& values,
                  int bits = 8) const;

    usd::Stage& open(const std::string& prims, const std::string& metadata = "");
    usd::Stage& stage() { return *stage_; }
    FlatScene flat() { return stage().scene().flat(); }

    /// Renders every output but motion.
    const usd::Image& render(int samples = 1);

    /// The last render's value at a point of the plane z = 0.
    template <class T> T at(Aov aov, float x, float y) const {
        return picture.get<T>(aov)[static_cast<size_t>((4 - y) * 8) * kSide + static_cast<size_t>((x + 4) * 8)];
    }
    Vec3 colorAt(float x, float y) const { return at<Vec4>(Aov::Color, x, y).xyz(); }
    Vec3 albedoAt(float x, float y) const { return at<Vec3>(Aov::Albedo, x, y); }
    /// The z of what is seen there; minus infinity for nothing.
    float heightAt(float x, float y) const { return 10 - at<float>(Aov::Depth, x, y); }
    bool covers(float x, float y) const { return at<uint32_t>(Aov::Prim, x, y) != kNone; }
    std::string primAt(float x, float y) const {
        return covers(x, y) ? stage_->objectPaths().at(at<uint32_t>(Aov::Prim, x, y)) : "";
    }

    /// Exactly one warning, which has each of these in it.
    ::testing::AssertionResult warnsOnce(const std::vector<std::string>& words);

    std::filesystem::path folder;
    usd::Image picture;

private:
    std::unique_ptr<usd::Stage> stage_;
};

/// A faceted square from -1 to 1, facing +Z, with st from 0 to 1. `body` goes inside the prim.
std::string square(const std::string& name, const std::string& body = "");
std::string translate(float x, float y, float z = 0);
std::string binding(const std::string& material);

/// A material at the root. `nodes` are siblings of its surface.
std::string material(const std::string& name, const std::string& inputs, const std::string& nodes = "");
/// Nodes "Texture" and "St" for material `owner`. The texture's coordinates come from `source`.
std::string textureNodes(const std::string& owner, const std::string& file, const std::string& inputs = "",
                         const std::string& source = "St");

}  // namespace rayloom::test
