#include "rayloom/device/arena.h"

namespace rayloom {

Range RangeAllocator::allocate(size_t count) {
    if (count == 0) return {};
    const auto size = static_cast<uint32_t>(min<size_t>(count, kNone));
    if (const auto fit = gapsBySize_.lower_bound({size, 0}); fit != gapsBySize_.end()) {
        const Range gap{fit->second, fit->first};
        removeGap(gap);
        if (gap.count > size) addGap({gap.first + size, gap.count - size});
        return {gap.first, size};
    }
    if (count > limit_ - end_) throw Error("the scene needs more than {} {}", limit_, what_);
    end_ += size;
    return {end_ - size, size};
}

void RangeAllocator::release(Range range) {
    if (range.count == 0) return;
    if (const auto next = gapSizeAt_.find(range.end()); next != gapSizeAt_.end()) {
        range.count += next->second;
        removeGap({next->first, next->second});
    }
    if (const auto next = gapSizeAt_.lower_bound(range.first); next != gapSizeAt_.begin()) {
        const Range previous{std::prev(next)->first, std::prev(next)->second};
        if (previous.end() == range.first) {
            removeGap(previous);
            range = {previous.first, previous.count + range.count};
        }
    }
    if (range.end() == end_) {
        end_ = range.first;
    } else {
        addGap(range);
    }
}

void RangeAllocator::addGap(Range gap) {
    gapSizeAt_.emplace(gap.first, gap.count);
    gapsBySize_.emplace(gap.count, gap.first);
}

void RangeAllocator::removeGap(Range gap) {
    gapSizeAt_.erase(gap.first);
    gapsBySize_.erase({gap.count, gap.first});
}

}  // namespace rayloom
