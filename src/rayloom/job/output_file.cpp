#include "rayloom/job/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "rayloom/device/error.h"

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
        const fs::path draft = target_.parent_path() / fmt::format(".rayloom-{:08x}.part", std::random_device()());
        descriptor_ = check(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        draft_ = draft;
        if (fs::exists(status)) fs::permissions(draft_, status.permissions(), ignored);
    }

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
        if (descriptor_ >= 0) close(descriptor_);
        if (!draft_.empty()) unlink(draft_.c_str());
    }

    void finish(std::string_view bytes) {
        if (draft_.empty()) descriptor_ = check(open(name_.c_str(), O_WRONLY | O_CLOEXEC));
        while (!bytes.empty()) bytes.remove_prefix(check(write(descriptor_, bytes.data(), bytes.size())));
        if (draft_.empty()) return;
        check(fsync(descriptor_));
        check(rename(draft_.c_str(), target_.c_str()));
        draft_.clear();
    }

private:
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
