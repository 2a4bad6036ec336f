#include "rayloom/job/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "rayloom/util/error.h"

namespace rayloom::job {
namespace {

namespace fs = std::filesystem;

/// The name in its real folder, and each that it leads to in turn as a link.
std::vector<fs::path> chainOfLinks(const fs::path& file) {
    constexpr size_t kMostLinks = 40;
    std::vector<fs::path> chain;
    std::error_code isNoLink;
    for (fs::path name = fs::absolute(file); !isNoLink && chain.size() < kMostLinks;) {
        std::error_code unreadable;
        const fs::path real = fs::weakly_canonical(name.parent_path(), unreadable);
        const fs::path folder = unreadable ? name.parent_path() : real;
        chain.push_back(folder / name.filename());
        name = folder / fs::read_symlink(chain.back(), isNoLink);
    }
    return chain;
}

fs::path nameOfDescriptor(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

/// The descriptor that a name such as /dev/fd/3 stands for, or the standard stream that goes to the file.
std::optional<int> streamOf(const fs::path& file) {
    const std::optional<FileId> id = idOf(file);
    if (!id) return {};
    for (const int stream : {STDERR_FILENO, STDOUT_FILENO}) {
        if (idOf(nameOfDescriptor(stream)) == id) return stream;
    }
    for (const fs::path& name : chainOfLinks(file)) {
        std::error_code noProc;
        if (fs::equivalent(name.parent_path(), "/proc/self/fd", noProc)) return std::stoi(name.filename());
    }
    return {};
}

/// A file that is being written, and is removed again unless it is finished.
class Draft {
public:
    explicit Draft(const fs::path& file) : name_(file) {
        std::error_code ignored;
        const fs::file_status status = fs::status(file, ignored);
        if (fs::is_directory(status)) throw Error("cannot write '{}': it is a folder", file.string());
        if (const std::optional<int> stream = streamOf(file)) {
            descriptor_ = check(fcntl(*stream, F_DUPFD_CLOEXEC, 0));
            if ((fcntl(descriptor_, F_GETFL) & O_ACCMODE) != O_RDONLY) return;
            close(std::exchange(descriptor_, -1));
            if (fs::is_regular_file(status)) throw Error("cannot write '{}': it is open for reading", file.string());
        }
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
        if (descriptor_ < 0) descriptor_ = check(open(name_.c_str(), O_WRONLY | O_CLOEXEC));
        if (target_.empty()) lseek(descriptor_, 0, SEEK_END);
        while (!bytes.empty()) bytes.remove_prefix(check(write(descriptor_, bytes.data(), bytes.size())));
        if (target_.empty()) return;
        check(fsync(descriptor_));
        const fs::path unnamed = nameOfDescriptor(descriptor_);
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

std::optional<FileId> idOf(const fs::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return {};
    return FileId(status.st_dev, status.st_ino);
}

fs::path destinationOf(const fs::path& file) { return chainOfLinks(file).back(); }

bool isLog(const fs::path& file) {
    const std::optional<int> stream = streamOf(file);
    return stream && fs::is_regular_file(file) && (stream == STDERR_FILENO || fs::file_size(file) > 0);
}

void checkWritable(const fs::path& file) { const Draft trial(file); }

void writeFile(const fs::path& file, std::string_view bytes) { Draft(file).finish(bytes); }

}  // namespace rayloom::job
