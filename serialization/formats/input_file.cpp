#include "input_file.hpp"

#include <cerrno>
#include <new>
#include <system_error>

#include "ir/fail.hpp"

namespace pinion::formats {

namespace fs = std::filesystem;

InputFile::InputFile(const fs::path& path) {
  require(!fs::is_other(path), "it is not a regular file");
  bytes_left_ = fs::file_size(path);
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) throw std::system_error(errno, std::generic_category());
}

bool InputFile::try_read(void* into, std::size_t count) noexcept {
  if (count > bytes_left_) return false;
  bytes_left_ -= count;
  return std::fread(into, 1, count, file_.get()) == count;
}

void InputFile::read(void* into, std::size_t count) {
  if (try_read(into, count)) return;
  if (std::ferror(file_.get()) != 0) throw std::system_error(errno, std::generic_category());
  fail("it is truncated");
}

bool InputFile::starts_with(const std::string& signature) {
  std::string start(signature.size(), '\0');
  return try_read(start.data(), start.size()) && start == signature;
}

Array decode_file(const fs::path& path, const std::function<Array(InputFile&)>& decode) {
  std::string cause;
  try {
    InputFile file(path);
    return decode(file);
  } catch (const Error& error) {
    cause = error.what();
  } catch (const std::system_error& error) {
    cause = error.code().message();
  } catch (const std::bad_alloc&) {
    cause = "there is not enough memory for its values";
  }
  fail("cannot read '{}': {}", path.string(), cause);
}

}  // namespace pinion::formats
