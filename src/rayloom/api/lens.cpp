#include "rayloom/api/lens.h"

#include <algorithm>

namespace rayloom {
namespace {

std::vector<float> readFinite(Inputs& inputs, const Argument& argument) {
    std::vector<float> values = inputs.onHost<float>(argument);
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
        throw BadArgument("{} is not finite", argument.name());
    return values;
}

}  // namespace

Camera cameraOf(const Lens& lens, uint32_t width, uint32_t height, Inputs& inputs) {
    if (!(lens.nearClip >= 0 && lens.nearClip < lens.farClip))
        throw BadArgument("near is {} and far is {}, and they must ascend from 0", lens.nearClip, lens.farClip);
    Camera camera{.nearClip = lens.nearClip, .farClip = lens.farClip};
    const Vec2 size{static_cast<float>(width), static_cast<float>(height)};
    if (lens.intrinsics) {
        const std::vector<float> k = readFinite(inputs, Argument("intrinsics", *lens.intrinsics).require({3, 3}));
        if (!(k[0] > 0 && k[4] > 0) || k[1] != 0 || k[3] != 0 || k[6] != 0 || k[7] != 0 || k[8] != 1)
            throw BadArgument("intrinsics must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0");
        camera.windowMin = {(-0.5F - k[2]) / k[0], (k[5] + 0.5F - size.y) / k[4]};
        camera.windowMax = {(size.x - 0.5F - k[2]) / k[0], (k[5] + 0.5F) / k[4]};
    } else {
        const float widest = lens.fisheye ? 360 : std::nextafter(180.0F, 0.0F);
        if (!(lens.fieldOfView > 0 && lens.fieldOfView <= widest))
            throw BadArgument("the field of view is {}, and must lie between 0 and {} degrees", lens.fieldOfView,
                              widest);
        const float angle = lens.fieldOfView * kPi / 360;
        camera.windowMax = Vec2{size.x / size.y, 1} * (lens.fisheye ? angle : std::tan(angle));
        camera.windowMin = camera.windowMax * -1;
    }
    if (lens.distortion) {
        const Argument argument("distortion", *lens.distortion);
        const std::vector<float> k = readFinite(inputs, argument);
        if (k.size() != 4 && (lens.fisheye || (k.size() != 5 && k.size() != 8)))
            throw argument.wrongShape(lens.fisheye ? "4 numbers, for a fisheye" : "4, 5 or 8 numbers");
        std::ranges::copy(k, camera.distortion.k.begin());
    }
    if (camera.distortion != Distortion{}) camera.distortion.model = LensModel::Distorted;
    if (lens.fisheye) camera.distortion.model = LensModel::Fisheye;
    return camera;
}

}  // namespace rayloom
