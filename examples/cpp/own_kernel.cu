// Traces a scene and a tree of boxes from a kernel of its own, on a stream of its own.
#include <rayloom/rayloom.h>
#include <rayloom/trace.h>

#include <cstdio>

__global__ void probe(rayloom::TreesView scene, rayloom::BoxTreeView boxes) {
    const rayloom::Ray ray{.origin = {0, 0, 5}, .direction = {0, 0, -1}};
    int met = 0;
    rayloom::forEachBox(boxes, ray, [&](uint32_t /*index*/) { ++met; });
    printf("t = %g, crossings = %u, boxes = %d\n", rayloom::closestHit(scene, ray).t, rayloom::countHits(scene, ray),
           met);
}

int main() try {
    rayloom::Scene scene("cuda");
    rayloom::BoxTree tree("cuda");
    cudaStream_t stream = nullptr;
    cudaStreamCreate(&stream);
    scene.setStream(stream);
    tree.setStream(stream);

    const std::vector<rayloom::Vec3> points{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}};
    scene.addObject(scene.addMesh(points, std::vector<rayloom::Triangle>{{0, 1, 2}}));
    scene.commit();
    tree.build(std::vector<rayloom::Box>{{{-1, -1, 0}, {1, 1, 1}}, {{4, 4, 4}, {5, 5, 5}}});

    probe<<<1, 1, 0, stream>>>(scene.trees(), tree.view());
    return cudaStreamSynchronize(stream) == cudaSuccess ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
