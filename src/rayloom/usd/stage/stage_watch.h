#pragma once

#include <pxr/base/tf/pyLock.h>
#include <pxr/base/tf/weakBase.h>
#include <pxr/usd/usd/notice.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Decides when a live stage is read. OpenUSD allows no read during an edit, and tells of an edit only afterwards. So
/// once a stage is edited on one thread and used on another, each edit is read at once, on the thread that made it.
class StageWatch final : public TfWeakBase {
public:
    /// `read` catches up with the stage, and is called with the lock held.
    StageWatch(const UsdStageWeakPtr& stage, std::function<void()> read)
        : read_(std::move(read)), key_(TfNotice::Register(TfCreateWeakPtr(this), &StageWatch::note, stage)) {}
    StageWatch(const StageWatch&) = delete;
    StageWatch& operator=(const StageWatch&) = delete;
    ~StageWatch() { TfNotice::RevokeAndWait(key_); }

    /// Whoever uses what is read from the stage holds this.
    [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() {
        constexpr std::chrono::milliseconds kQuiet(200);
        user_ = std::this_thread::get_id();
        if (user_.load() != editor_.load()) isShared_ = true;
        // Edits from before it was shared: the next one reads them, unless the editor has gone quiet.
        while (isUnread && std::this_thread::get_id() != editor_.load() && Clock::now() - lastEdit_.load() < kQuiet)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        return std::unique_lock(mutex_);
    }

    /// Whether there is anything to read, and anything to commit.
    std::atomic<bool> isUnread = true;
    std::atomic<bool> isUncommitted = true;

private:
    using Clock = std::chrono::steady_clock;

    // It follows `ObjectsChanged`, so all who listen to that have heard.
    void note(const UsdNotice::StageContentsChanged& /*notice*/) {
        TF_PY_ALLOW_THREADS_IN_SCOPE();
        const std::scoped_lock held(mutex_);
        editor_ = std::this_thread::get_id();
        lastEdit_ = Clock::now();
        isUnread = isUncommitted = true;
        if (user_.load() != editor_.load()) isShared_ = true;
        if (isShared_) read_();
    }

    std::function<void()> read_;
    std::recursive_mutex mutex_;
    std::atomic<std::thread::id> user_ = std::this_thread::get_id(), editor_ = std::this_thread::get_id();
    std::atomic<bool> isShared_ = false;
    std::atomic<Clock::time_point> lastEdit_;
    TfNotice::Key key_;
};

}  // namespace rayloom::usd
