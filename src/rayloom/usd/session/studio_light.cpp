#include "rayloom/usd/session/studio_light.h"

#include "rayloom/util/scope_exit.h"

namespace rayloom::usd {
namespace {

TextureImage studioMap() {
    constexpr int32_t kRows = 32;
    const Vec3 key = normalize(Vec3{-0.5F, 0.7F, 0.55F});
    std::vector<float> texels;
    for (int32_t row = 0; row < kRows; ++row) {
        const float latitude = kPi * ((static_cast<float>(row) + 0.5F) / kRows - 0.5F);
        for (int32_t column = 0; column < 2 * kRows; ++column) {
            const float longitude = kPi * (1 - (static_cast<float>(column) + 0.5F) / kRows);
            const Vec3 direction{std::cos(latitude) * std::sin(longitude), std::sin(latitude),
                                 std::cos(latitude) * std::cos(longitude)};
            const float inKey = saturate((dot(direction, key) - 0.75F) / 0.2F);
            texels.push_back(0.55F + 0.2F * direction.y + 2.2F * inKey * inKey * (3 - 2 * inKey));
        }
    }
    const auto bytes = std::as_bytes(std::span(texels));
    return {2 * kRows, kRows, 1, TexelType::Float, {bytes.begin(), bytes.end()}};
}

}  // namespace

bool StudioLight::update(SceneStore& scene, Wish wish) {
    Lights& lights = scene.lights();
    wish.isWanted &= lights.count() + lights.environmentCount() == (isOn() ? 1 : 0);
    if (wish == wish_) return false;
    if (dome_) lights.removeEnvironment(*std::exchange(dome_, {}));
    if (wish.isWanted) {
        const TextureId map = scene.textures().add("the studio light", ColorSpace::Linear, studioMap);
        const ScopeExit release([&] { scene.textures().release(map); });
        dome_ = lights.addEnvironment({.transform = AffineD::rotating({1, 0, 0}, wish.isZUp ? std::numbers::pi / 2 : 0),
                                       .texture = map,
                                       .cameraVisible = wish.cameraVisible,
                                       .isStandIn = true});
    }
    wish_ = wish;
    return true;
}

}  // namespace rayloom::usd
