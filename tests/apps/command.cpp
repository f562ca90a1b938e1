#include "apps/command.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "formats/bytes.hpp"
#include "pinion/checkpoint.hpp"
#include "pinion/formats.hpp"

namespace pinion::testing {

namespace fs = std::filesystem;

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

Command::Command() { fs::create_directory(folder / "no-drivers"); }

pid_t Command::start(const std::string& arguments, const std::string& prefix) const {
  const std::string script =
      fmt::format(R"(cd "$1" && exec >"$2/out" 2>"$2/err" {} "$0" {})", prefix, arguments);
  const fs::path program = beside_this_program("pinion");
  const std::array<const char*, 7> words{
      "sh", "-c", script.c_str(), program.c_str(), folder.path().c_str(), streams_.path().c_str(), nullptr};
  pid_t process = 0;
  if (::posix_spawnp(&process, "sh", nullptr, nullptr, const_cast<char**>(words.data()), environ) != 0) {
    throw Error("cannot start a shell");
  }
  return process;
}

Outcome Command::wait_for(pid_t process) const {
  int status = 0;
  EXPECT_EQ(::waitpid(process, &status, 0), process);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), bytes_of(streams_ / "out"),
          bytes_of(streams_ / "err")};
}

Outcome Command::run(const std::string& arguments, const std::string& prefix) const {
  return wait_for(start(arguments, prefix));
}

Outcome Command::succeed(const std::string& arguments, const std::string& prefix) const {
  Outcome outcome = run(arguments, prefix);
  EXPECT_EQ(outcome.status, 0) << "pinion " << arguments << "\n" << outcome;
  return outcome;
}

void Command::expect_failure(int status, const std::string& arguments, const std::string& message,
                             const std::string& prefix) const {
  SCOPED_TRACE("pinion " + arguments);
  const Outcome outcome = run(arguments, prefix);
  EXPECT_EQ(outcome.status, status) << outcome;
  EXPECT_THAT(outcome.err, ::testing::HasSubstr(message));
  EXPECT_EQ(outcome.out, "");
}

Array Command::exported(const std::string& checkpoint, const std::string& field) const {
  fs::remove(folder / "exported.npy");
  succeed(fmt::format("export {} {} exported.npy", checkpoint, field));
  return read_npy(folder / "exported.npy");
}

void Command::expect_exact_resume(const std::string& model, const std::vector<std::string>& fields) const {
  succeed("run " + model + " --steps 100 --checkpoint whole --overwrite");
  succeed("run " + model + " --steps 37 --checkpoint split --overwrite");
  succeed("resume split --until 100 --every 25");
  EXPECT_EQ(inspect(folder / "split").steps, 100);
  for (const std::string& field : fields) {
    EXPECT_TRUE(same_bits(exported("split", field), exported("whole", field))) << model << " " << field;
  }
}

}  // namespace pinion::testing
