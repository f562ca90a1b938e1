#include <poll.h>
#include <pty.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "apps/command.hpp"

namespace pinion::testing {
namespace {

using Progress = Command;
using ::testing::ContainsRegex;

class Terminal {
 public:
  explicit Terminal(unsigned short columns) {
    const winsize size{.ws_row = 24, .ws_col = columns};
    if (::openpty(&screen_, &line_, nullptr, nullptr, &size) != 0) throw Error("cannot open a terminal");
  }
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() {
    ::close(line_);
    ::close(screen_);
  }

  std::string path() const { return ::ttyname(line_); }

  /// What has been written when `wanted` appears, or when nothing has come for two minutes.
  std::string read_until(const std::string& wanted) const {
    std::string text;
    std::array<char, 256> buffer{};
    pollfd ready{.fd = screen_, .events = POLLIN};
    while (text.find(wanted) == std::string::npos && ::poll(&ready, 1, 120'000) == 1) {
      const ssize_t count = ::read(screen_, buffer.data(), buffer.size());
      if (count <= 0) break;
      text.append(buffer.data(), count);
    }
    return text;
  }

 private:
  int screen_ = -1;
  int line_ = -1;
};

TEST_F(Progress, ALogGetsPlainLines) {
  const Outcome outcome = succeed("run heat --size 23x41 --steps 2000");
  EXPECT_THAT(outcome.err, ContainsRegex("100%  step 2000 of 2000  [0-9.]+ steps/s  took 0:[0-9:]+\n$"));
  EXPECT_EQ(outcome.err.find_first_of("\r\033"), std::string::npos);
  EXPECT_THAT(outcome.out, ::testing::StartsWith("step 2000 on "));
}

TEST_F(Progress, ATerminalGetsALiveBarWithRateAndTimeLeft) {
  const Terminal terminal(120);
  const pid_t process = start("run heat --size 23x41 --steps 1000000000000 2>" + terminal.path());
  const std::string text = terminal.read_until("\033[K\r");
  ::kill(process, SIGKILL);
  wait_for(process);
  EXPECT_THAT(text,
              ContainsRegex("\r\\[ {20}]   0%  step [0-9]+ of 1000000000000  [0-9.]+ steps/s  [0-9:]+ left"));
}

TEST_F(Progress, TheLineFitsANarrowTerminal) {
  const Terminal terminal(20);
  succeed("run heat --size 23x41 --steps 1 2>" + terminal.path());
  EXPECT_THAT(terminal.read_until("\033[K\r\n"), ::testing::EndsWith("\r100%  step 1 of 1  \033[K\r\n"));
}

}  // namespace
}  // namespace pinion::testing
