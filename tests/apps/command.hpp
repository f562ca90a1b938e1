#pragma once

#include <sys/types.h>

#include <ostream>
#include <string>
#include <vector>

#include "support/checks.hpp"

namespace pinion::testing {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus a signal's number.
  std::string out;
  std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// Runs the `pinion` that lies beside the test program, in a folder of its own. `arguments` are shell words,
/// and `prefix` is a command to run it under, such as `env`.
class Command : public ::testing::Test {
 protected:
  Command();

  pid_t start(const std::string& arguments, const std::string& prefix = "") const;
  Outcome wait_for(pid_t process) const;
  Outcome run(const std::string& arguments, const std::string& prefix = "") const;

  /// Expects status 0.
  Outcome succeed(const std::string& arguments, const std::string& prefix = "") const;
  /// Expects `status`, `message` on stderr, and nothing on stdout.
  void expect_failure(int status, const std::string& arguments, const std::string& message,
                      const std::string& prefix = "") const;
  Array exported(const std::string& checkpoint, const std::string& field) const;
  /// Runs `model` for 100 steps into the checkpoint `whole`, and with a stop into `split`, and compares them.
  void expect_exact_resume(const std::string& model, const std::vector<std::string>& fields) const;

  /// A prefix under which the ICD loader finds no platform.
  static constexpr const char* without_opencl =
      "env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/no-drivers\"";

  const ScratchFolder folder;

 private:
  const ScratchFolder streams_;
};

}  // namespace pinion::testing
