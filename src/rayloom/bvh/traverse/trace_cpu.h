// How the CPU schedules traversal steps.
#pragma once

#include <utility>
#include <vector>

#include "rayloom/bvh/traverse/traversal.h"

namespace rayloom::cpu {

/// One ray's steps each wait for the last, and which kind comes next cannot be predicted. So a core
/// keeps many rays going, sorts them by their next step, and runs through each list in turn.
template <class Job> class InterleavedRays {
public:
    InterleavedRays(const bvh::SceneBvhView& bvh, const Job& job) : bvh_(bvh) {
        rays_.reserve(kRays);
        for (typename Stack::Storage& storage : stacks_) rays_.emplace_back(bvh, job, Stack(storage));
    }

    void run(uint32_t next, uint32_t end) {
        const bvh::Node* const nodes = bvh_.nodes;
        const std::array records{reinterpret_cast<const char*>(nodes), reinterpret_cast<const char*>(bvh_.pairs)};
        std::array<Places, 3> places;
        List atNodes{places[0].data()};
        List elsewhere{places[1].data()};
        List done{places[2].data()};
        const auto sortIn = [&](Traversal* ray) {
            const uint32_t ref = ray->ref();
            const size_t leaf = ref >> 31;
            atNodes.addIf(leaf ^ 1, ray);
            elsewhere.addIf(leaf, ray);
            __builtin_prefetch(records[leaf] + size_t{bvh::leafIndex(ref)} * sizeof(bvh::Node));
        };
        const auto restart = [&](Traversal* ray) {
            if (next == end) return;
            ray->start(next++);
            sortIn(ray);
        };

        for (Traversal& ray : rays_) restart(&ray);
        while (atNodes.size + elsewhere.size > 0) {
            do {
                // In two passes, each short enough for the processor to overlap several rays' turns.
                struct Entered {
                    bvh::ChildDistances distances;
                };
                std::array<Entered, kRays> entered;
                for (size_t i = 0; i < atNodes.size; ++i)
                    entered[i] = {atNodes.rays[i]->enter(nodes[atNodes.rays[i]->ref()])};
                const Entered* result = entered.data();
                atNodes.drain([&](Traversal* ray) {
                    ray->descend(nodes[ray->ref()], result++->distances);
                    sortIn(ray);
                });
            } while (atNodes.size > kRays / 2);
            elsewhere.drain([&](Traversal* ray) {
                done.addIf(ray->isDone(), ray);
                elsewhere.addIf(!ray->isDone(), ray);
            });
            elsewhere.drain([&](Traversal* ray) {
                ray->stepLeaf();
                sortIn(ray);
            });
            done.drain([&](Traversal* ray) {
                ray->finishEvenIfOverflowed();
                restart(ray);
            });
        }
    }

private:
    static constexpr size_t kRays = 64;
    using Stack = bvh::Stack<Job::kMode>;
    using Traversal = bvh::Traversal<Job, true>;
    using Places = std::array<Traversal*, kRays + 1>;

    struct List {
        Traversal** rays;
        size_t size = 0;

        /// `condition` is 0 or 1. As a bool, the compiler would branch on it.
        void addIf(size_t condition, Traversal* ray) {
            rays[size] = ray;
            size += condition;
        }

        /// `step` may add its ray to this list again.
        template <class Step> void drain(const Step& step) {
            for (size_t i = 0, count = std::exchange(size, 0); i < count; ++i) step(rays[i]);
        }
    };

    const bvh::SceneBvhView& bvh_;
    std::array<typename Stack::Storage, kRays> stacks_;
    std::vector<Traversal> rays_;
};

}  // namespace rayloom::cpu
