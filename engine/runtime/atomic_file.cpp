#include "atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "ir/fail.hpp"

namespace pinion::runtime {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() {
  throw std::system_error(errno == 0 ? EIO : errno, std::generic_category());
}

void sync_to_disk(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_errno();
  // EINVAL: the file system has no such sync to offer.
  const int error = ::fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  ::close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  errno = 0;
  std::ofstream file(path, std::ios::binary);
  if (!file) throw_errno();
  write(file);
  file.close();  // A full disk may show only now.
  if (!file) throw_errno();
}

struct Temporary {
  explicit Temporary(const fs::path& folder) {
    std::random_device random;
    path = folder / fmt::format(".pinion-{:08x}{:08x}.tmp", random(), random());
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() { ::unlink(path.c_str()); }

  fs::path path;
};

}  // namespace

void write_atomically(const fs::path& path, Durability durability,
                      const std::function<void(std::ostream&)>& write) try {
  const fs::file_status existing = fs::status(path);
  // A rename would replace a device or a pipe, not write to it.
  if (fs::exists(existing) && !fs::is_regular_file(existing)) return write_file(path, write);

  const fs::path target = fs::weakly_canonical(fs::absolute(path));  // Write through a link.
  const Temporary temporary(target.parent_path());
  write_file(temporary.path, [&](std::ostream& file) {
    if (fs::exists(existing)) fs::permissions(temporary.path, existing.permissions());
    write(file);
  });
  if (durability == Durability::SurvivesPowerLoss) sync_to_disk(temporary.path);
  fs::rename(temporary.path, target);
  if (durability == Durability::SurvivesPowerLoss) sync_to_disk(target.parent_path());
} catch (const std::system_error& error) {
  fail("cannot write '{}': {}", path.string(), error.code().message());
}

}  // namespace pinion::runtime
