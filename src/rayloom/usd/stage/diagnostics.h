#pragma once

#include <pxr/base/tf/diagnosticMgr.h>
#include <pxr/base/tf/stackTrace.h>
#include <pxr/base/tf/stringUtils.h>

#include <mutex>
#include <set>

#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"
#include "rayloom/util/printable.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom::usd {

/// Collects USD's warnings and errors, and the delegate's.
class Diagnostics final : public TfDiagnosticMgr::Delegate {
public:
    /// While the result lives, they come here and not to the terminal. At other times they are the host's own.
    [[nodiscard]] auto listen() {
        if (listeners_++ == 0) TfDiagnosticMgr::GetInstance().AddDelegate(this);
        return ScopeExit([this] {
            if (--listeners_ == 0) TfDiagnosticMgr::GetInstance().RemoveDelegate(this);
        });
    }

    /// As one line, and only the first time.
    void add(const std::string& message);

    std::vector<std::string> take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(fresh_, {});
    }

    void IssueError(const TfError& error) override { add(error.GetCommentary()); }
    void IssueWarning(const TfWarning& warning) override { add(warning.GetCommentary()); }
    void IssueStatus(const TfStatus& /*status*/) override {}
    void IssueFatalError(const TfCallContext& context, const std::string& message) override {
        TfLogCrash("OpenUSD failed", printable(message), {}, context, true);
        _UnhandledAbort();
    }

private:
    int listeners_ = 0;
    std::mutex mutex_;
    std::set<std::string> seen_;
    std::vector<std::string> fresh_;
};

}  // namespace rayloom::usd
