// Builds a scene, casts rays at it, moves it, and renders it.
#include <rayloom/rayloom.h>

#include <iostream>

int main() try {
    using rayloom::AffineD;
    using rayloom::Vec3;

    rayloom::Scene scene("auto");
    const std::vector<Vec3> points{{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    const std::vector<rayloom::Triangle> triangles{{0, 1, 2}, {2, 3, 0}};
    const rayloom::MaterialId red = scene.addMaterial({.color = Vec3{0.8F, 0.1F, 0.1F}, .ior = 1.0F});
    const rayloom::ObjectId square = scene.addObject(scene.addMesh(points, triangles), AffineD::identity(), {red});

    const std::vector<Vec3> origins{{0, 0, 5}, {3, 0, 5}};
    for (const double z : {0.0, 2.0}) {
        scene.setTransform(square, AffineD::translating({0, 0, z}));
        scene.commit();
        const rayloom::Hits hits = scene.intersect({origins, Vec3{0, 0, -1}});
        std::cout << "t = " << hits.t.as<float>()[0] << " and " << hits.t.as<float>()[1] << '\n';
    }

    rayloom::Renderer renderer(scene, {.width = 32, .height = 32, .samples = 256});
    const rayloom::Pictures pictures = renderer.render(AffineD::translating({0, 0, 5}));
    std::cout << "red = " << pictures.at(rayloom::Aov::Color).as<rayloom::Vec4>()[16 * 32 + 16].x << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
