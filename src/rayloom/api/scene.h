#pragma once

#include <optional>

#include "rayloom/api/on_device.h"
#include "rayloom/bvh/build_options.h"
#include "rayloom/bvh/ray.h"
#include "rayloom/scene/light/light.h"

namespace rayloom {

namespace bvh {
struct SceneBvhView;
}

/// Each is given for the points, as (V, n), or for the triangles' corners, as (T, 3, n).
struct MeshAttributes {
    /// Without them, the mesh is faceted.
    std::optional<Array> normals;
    /// (0, 0) is a texture's bottom left corner.
    std::optional<Array> uvs;
    /// For an object with no material.
    std::optional<Array> colors;
};

/// UsdPreviewSurface. Each input is a constant, or a texture of (H, W) or (H, W, 1 to 4) with its top row first.
/// Colours in 8 or 16 unsigned bits are sRGB, and all else is linear.
struct Surface {
    Array color = 0.18F;
    Array emission = 0.0F;
    Array metallic = 0.0F;
    Array roughness = 0.5F;
    Array clearcoat = 0.0F;
    Array clearcoatRoughness = 0.01F;
    Array opacity = 1.0F;
    Array ior = 1.5F;
    /// A texture in tangent space, with 0 to 1 standing for -1 to 1.
    std::optional<Array> normal;
    /// If above 0, the surface is solid where its opacity reaches this, and absent elsewhere.
    float opacityThreshold = 0;
};

struct ObjectOptions {
    /// With none, it takes the mesh's colours, or else grey.
    MaterialId material = MaterialId::None;
    /// An object is tested if `ray mask & object mask` is not zero.
    uint32_t mask = kNone;
};

/// Origins and directions are (..., 3), and the rest (...). They broadcast against each other as in NumPy.
struct Rays {
    Array origins, directions;
    Array tMin = 0.0F;
    Array tMax = kInfinity;
    std::optional<Array> mask;
    RayOrder order = RayOrder::Scattered;
    /// Which world each ray is in, if the scene has worlds.
    std::optional<Array> world;
};

/// In the shape of the rays. Ids are 32-bit integers, and -1 on a miss.
struct Hits {
    /// Infinite on a miss.
    Array t;
    Array object, triangle;
    /// The weights of the triangle's second and third corners.
    Array uv;
    // These are empty without `HitDetail::Surface`.
    /// NaN on a miss.
    Array position;
    /// The unit normal of the triangle's front face, in the world. Zero on a miss.
    Array normal;
    Array material;
    /// The polygon that the triangle is part of.
    Array face;
};

enum class HitDetail : uint8_t { Plain, Surface };

/// Meshes, objects, materials and lights on one device. Edit, `commit`, then query or render. An edit that throws
/// changes nothing. Copies refer to the same scene.
///
/// Arrays may be on the host or on the scene's GPU. Host arrays are done with on return. GPU arrays are read in the
/// order of the stream. Transforms are (4, 4) or (3, 4), for column vectors.
class Scene : public OnDevice {
public:
    /// Takes "auto" (the first of `listDevices`), "cpu", "cuda" or "cuda:N".
    explicit Scene(std::string_view device = "auto");

    /// From (V, 3) points and (T, 3) indices, anticlockwise seen from the front.
    MeshId addMesh(const Array& points, const Array& triangles, const MeshAttributes& attributes = {});
    /// As many points as before. The mesh's BLAS is refitted, and built anew once that has worn it out.
    void setPoints(MeshId mesh, const Array& points);
    /// Replaces all that it had.
    void setAttributes(MeshId mesh, const MeshAttributes& attributes);
    /// No object may still have it.
    void removeMesh(MeshId mesh);

    /// Equal surfaces share an id.
    MaterialId addMaterial(const Surface& surface);
    /// Undoes one `addMaterial`. Objects that have it keep it.
    void removeMaterial(MaterialId material);

    ObjectId addObject(MeshId mesh, const Array& transform = AffineD::identity(), const ObjectOptions& options = {});
    /// One for each of N transforms.
    std::vector<ObjectId> addObjects(MeshId mesh, const Array& transforms, const ObjectOptions& options = {});
    /// Under a singular transform, the object is not there.
    void setTransform(ObjectId object, const Array& transform);
    /// For N ids and N transforms. Those on the GPU stay there.
    void setTransforms(const Array& objects, const Array& transforms);
    void setMaterial(ObjectId object, MaterialId material);
    void setMask(ObjectId object, uint32_t mask);
    void removeObject(ObjectId object);

    /// `color` multiplies its emission: a constant or, for a rect, a texture. `transform` applies after its own.
    LightId addLight(Light light, const Array& color = 1.0F, const Array& transform = AffineD::identity());
    void moveLight(LightId light, const Array& transform);
    void removeLight(LightId light);
    /// `color` multiplies its radiance: a constant, or a latitude-longitude texture. Until a scene has this, a light
    /// or an emissive material, a white environment lights it.
    void setEnvironment(Environment environment, const Array& color = 1.0F,
                        const Array& transform = AffineD::identity());

    /// Makes this many worlds, or with 0 none, in place of any others. Each is the scene, with all its later edits, but
    /// for what the calls below give it. Queries and pictures are then of worlds, and none sees another's objects.
    void setWorldCount(uint32_t count);
    uint32_t worldCount() const;
    // For N different ids. The values are (W, N, ...), or broadcast to that, and those on the GPU stay there.
    void setWorldTransforms(const Array& objects, const Array& transforms);
    void setWorldVisibility(const Array& objects, const Array& visible);
    /// Linear RGB, in place of their materials' colours or times their textures. NaN takes that back.
    void setWorldColors(const Array& objects, const Array& colors);
    /// Factors.
    void setWorldLightStrengths(const Array& lights, const Array& strengths);
    /// (W) factors.
    void setWorldEnvironmentStrengths(const Array& strengths);

    void setBuildOptions(const BuildOptions& options);
    /// Uploads what the edits touched, and builds or refits each BLAS, and the TLAS, as needed.
    void commit();

    // Queries see every triangle, whatever its material. Their results are queued on the scene's device, unless all
    // their arrays are on the host: then so are the results.
    Hits intersect(const Rays& rays, HitDetail detail = HitDetail::Plain) const;
    /// Booleans.
    Array occluded(const Rays& rays) const;
    /// 32-bit integers. A hit on an edge or a corner counts once, so from inside a closed mesh the count is odd.
    Array countHits(const Rays& rays) const;

    // With no allocation, for rays and results that are in the memory of the scene's device.
    void intersect(std::span<const Ray> rays, std::span<Hit> hits, RayOrder order = RayOrder::Scattered) const;
    void occluded(std::span<const Ray> rays, std::span<uint8_t> results, RayOrder order = RayOrder::Scattered) const;

    /// For rayloom/trace.h. Valid until the next edit.
    bvh::SceneBvhView trees() const;
    /// Of all objects, in the world.
    Box bounds() const;

    /// The library's own.
    struct Parts;
    Parts& parts() const { return *parts_; }

protected:
    explicit Scene(std::shared_ptr<Parts> parts);

private:
    std::shared_ptr<Parts> parts_;
};

}  // namespace rayloom
