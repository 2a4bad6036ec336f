#include "rayloom/job/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "rayloom/util/error.h"

namespace rayloom::job {
namespace {

namespace fs = std::filesystem;

/// A file that is being written, and is removed again unless it is finished.
class Draft {
public:
    explicit Draft(const fs::path& file) : name_(file) {
        std::error_code ignored;
        const fs::file_status status = fs::status(file, ignored);
        if (fs::is_directory(status)) throw Error("cannot write '{}': it is a folder", file.string());
        if (fs::exists(status)) check(access(file.c_str(), W_OK));
        if (fs::is_other(status)) return;

        // Through a link, it is the file at the far end that is replaced.
        target_ = fs::exists(status) ? fs::canonical(file) : file;
        // A file with no name goes by itself if the process is killed. Network file systems have none.
        descriptor_ = open(absolute(target_).parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        if (descriptor_ < 0)
            name([&](const char* draft) {
                return descriptor_ = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
            });
        if (fs::exists(status)) fchmod(descriptor_, static_cast<mode_t>(status.permissions()));
    }

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
        if (descriptor_ >= 0) close(descriptor_);
        if (!draft_.empty()) unlink(draft_.c_str());
    }

    void finish(std::string_view bytes) {
        if (target_.empty()) descriptor_ = check(open(name_.c_str(), O_WRONLY | O_CLOEXEC));
        while (!bytes.empty()) bytes.remove_prefix(check(write(descriptor_, bytes.data(), bytes.size())));
        if (target_.empty()) return;
        check(fsync(descriptor_));
        const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
        if (draft_.empty())
            name([&](const char* draft) {
                return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, draft, AT_SYMLINK_FOLLOW);
            });
        check(rename(draft_.c_str(), target_.c_str()));
        draft_.clear();
    }

private:
    template <class Create> void name(const Create& create) {
        const fs::path draft = target_.parent_path() / fmt::format(".rayloom-{:08x}.part", std::random_device()());
        check(create(draft.c_str()));
        draft_ = draft;
    }

    template <class Result> Result check(Result result) const {
        if (result < 0) throw Error("cannot write '{}': {}", name_.string(), std::generic_category().message(errno));
        return result;
    }

    fs::path name_, target_, draft_;
    int descriptor_ = -1;
};

}  // namespace

void checkWritable(const fs::path& file) { const Draft trial(file); }

void writeFile(const fs::path& file, std::string_view bytes) { Draft(file).finish(bytes); }

}  // namespace rayloom::job
