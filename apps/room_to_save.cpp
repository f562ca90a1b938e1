#include "room_to_save.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace pinion::app {
namespace {

namespace fs = std::filesystem;

/// The error number from making a file of `bytes` in `folder`, or 0.
int try_file(const fs::path& folder, off_t bytes) {
  std::string name = folder / ".pinion-XXXXXX";
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) return errno;
  ::unlink(name.c_str());
  const int error = ::posix_fallocate(descriptor, 0, bytes);
  ::close(descriptor);
  return error == EINVAL || error == EOPNOTSUPP ? 0 : error;  // Some file systems reserve nothing.
}

}  // namespace

void expect_room_to_save(const Machine& machine, const fs::path& path) {
  const auto refuse = [&](const std::string& cause) {
    throw Error(fmt::format("cannot write '{}': {}", path.string(), cause));
  };
  off_t bytes = 0;
  for (const FieldInfo& field : machine.fields()) {
    if (field.role != Role::Probe) bytes += static_cast<off_t>(field.type.bytes());
  }
  try {
    if (fs::exists(path) && !fs::is_regular_file(path)) refuse("it is not a regular file");
    const int error = try_file(fs::weakly_canonical(fs::absolute(path)).parent_path(), bytes);
    if (error != 0) refuse(std::generic_category().message(error));
  } catch (const fs::filesystem_error& error) {
    refuse(error.code().message());
  }
}

}  // namespace pinion::app
