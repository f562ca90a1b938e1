#include "progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace pinion::app {
namespace {

constexpr double seconds_between_bars = 0.1;
constexpr double seconds_between_lines = 1;

std::string clock_time(double seconds) {
  const double whole = std::round(seconds);
  return fmt::format("{:.0f}:{:02.0f}:{:02.0f}", std::floor(whole / 3600),
                     std::floor(std::fmod(whole, 3600) / 60), std::fmod(whole, 60));
}

int terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Unlike `fmt::print` it throws nothing: a run must not end because its log cannot be written.
void write_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Progress::Progress(std::uint64_t first_step, std::uint64_t last_step)
    : first_step_(first_step), last_step_(last_step), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (line_is_open_) std::fputc('\n', stderr);  // An error's message starts on a line of its own.
}

void Progress::show(std::uint64_t step) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const double fraction =
      static_cast<double>(step - first_step_) / static_cast<double>(last_step_ - first_step_);
  const int tenth = static_cast<int>(10 * fraction);
  const double waited = seconds - shown_seconds_;
  const bool due =
      on_terminal_ ? waited >= seconds_between_bars : waited >= seconds_between_lines && tenth > shown_tenth_;
  if (!due && step < last_step_) return;

  shown_seconds_ = seconds;
  shown_tenth_ = tenth;
  const std::string text = fmt::format("{:3}%  {}", static_cast<int>(100 * fraction), status(step, seconds));
  if (on_terminal_)
    draw_bar(fraction, text);
  else
    write_to_stderr(text);
  line_is_open_ = on_terminal_ && step < last_step_;
  if (!line_is_open_) write_to_stderr("\n");
}

std::string Progress::status(std::uint64_t step, double seconds) const {
  const double rate = static_cast<double>(step - first_step_) / seconds;
  const std::string time = step < last_step_
                               ? clock_time(static_cast<double>(last_step_ - step) / rate) + " left"
                               : "took " + clock_time(seconds);
  return fmt::format("step {} of {}  {:.{}f} steps/s  {}", step, last_step_, rate, rate < 100 ? 2 : 0, time);
}

void Progress::draw_bar(double fraction, const std::string& status) {
  // A line that reached the last column would wrap, and the next one would not replace it.
  const int room = terminal_columns() - 1;
  const int width = std::min(room - static_cast<int>(status.size()) - 3, 20);
  const std::string bar =
      width < 5
          ? ""
          : fmt::format("[{:<{}}] ", std::string(static_cast<std::size_t>(fraction * width), '#'), width);
  write_to_stderr("\r" + (bar + status).substr(0, room) + "\033[K");
}

}  // namespace pinion::app
