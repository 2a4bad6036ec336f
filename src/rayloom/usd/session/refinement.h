// How finely a subdivision surface is cut when no level is asked for.
#pragma once

#include "rayloom/usd/reader/shape_data.h"

namespace rayloom::usd {

/// Where a camera is, and how wide its pixels are.
struct Viewpoint {
    Vec3d eye;
    /// At the eye, and for each unit of distance from it.
    double pixel, pixelGrowth;
    /// Along the picture's long side.
    double pixels;

    static Viewpoint of(const GfMatrix4d& viewToWorld, const GfMatrix4d& projection, GfVec2d size);
    bool operator==(const Viewpoint&) const = default;
};

/// A camera at times that cover the stage's animation.
using CameraPath = std::vector<std::pair<UsdTimeCode, Viewpoint>>;

/// At most `most` of them, spread over the stage's frames or, if it gives none, taken from `samples`.
std::vector<UsdTimeCode> timesToSample(const UsdStageWeakPtr& stage, const std::vector<double>& samples, size_t most);

/// What one mesh needs. It is measured over the whole animation, so it is the same on every frame and whichever frames
/// were rendered before.
class Refinement {
public:
    /// Reads the stage. With no path, it aims for 0.1% of the mesh's size.
    void measure(const ShapeData& data, std::span<const Placement* const> placements, const CameraPath& path,
                 Deformer& deformer);
    /// For a camera whose path is not known. The level only ever rises, so it does not flicker.
    void approach(std::span<const Placement* const> placements, const Viewpoint& viewpoint);
    void forget() { *this = {}; }

    /// Each step of `coarsening` takes a level off.
    int level(int coarsening = 0) const { return max(0, level_ - coarsening); }

private:
    double toleranceFrom(const AffineD& toWorld, const Viewpoint& viewpoint) const;
    double toleranceFrom(std::span<const Placement* const> placements, std::span<const Viewpoint> viewpoints,
                         size_t mostPairs) const;
    void tighten(double tolerance);

    bool isMeasured_ = false;
    /// In the mesh's own space.
    Box bounds_ = Box::empty();
    double size_ = kInfinity, error_ = 0;
    int level_ = 0;
};

}  // namespace rayloom::usd
