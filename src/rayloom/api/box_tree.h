#pragma once

#include "rayloom/api/on_device.h"
#include "rayloom/bvh/build_options.h"

namespace rayloom {

namespace bvh {
class BoxTree;
struct BoxTreeView;
}  // namespace bvh

/// A tree over any boxes, for shapes of your own. Search it with rayloom/trace.h.
class BoxTree : public OnDevice {
public:
    /// Takes "auto", "cpu", "cuda" or "cuda:N".
    explicit BoxTree(std::string_view device = "auto");

    /// Queues a build, in place of the last, over (N, 2, 3) low and high corners. An empty box is never met.
    void build(const Array& boxes, const BuildOptions& options = {});
    /// Valid until the next build.
    bvh::BoxTreeView view() const;

private:
    std::shared_ptr<bvh::BoxTree> tree_;
};

}  // namespace rayloom
