// Constants and textures from arrays. Unsigned 8- and 16-bit numbers stand for 0 to 1, in the colour space that their
// use calls for. All others are linear, and stand for themselves.
#pragma once

#include "rayloom/api/inputs.h"
#include "rayloom/scene/texture/textures.h"

namespace rayloom {

std::vector<float> readValues(Inputs& inputs, const Argument& argument, ColorSpace space);

/// A number, a colour or an image. It holds an image's texture for as long as it lives.
class Paint {
public:
    Paint(Device& device, Textures& textures, const Argument& argument, ColorSpace space);
    Paint(const Paint&) = delete;
    Paint& operator=(const Paint&) = delete;
    ~Paint() { textures_->release(texture); }

    /// 1 with a texture.
    Vec3 constant = Vec3::all(1.0F);
    TextureId texture = TextureId::None;

private:
    Textures* textures_;
};

}  // namespace rayloom
