#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace pinion::app {

/// Shows on stderr how far a run is: a live bar on a terminal, and elsewhere about a line for each tenth.
class Progress {
 public:
  Progress(std::uint64_t first_step, std::uint64_t last_step);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `step` lies after the first step.
  void show(std::uint64_t step);

 private:
  std::string status(std::uint64_t step, double seconds) const;
  void draw_bar(double fraction, const std::string& status);

  std::uint64_t first_step_;
  std::uint64_t last_step_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double shown_seconds_ = 0;
  int shown_tenth_ = -1;
  bool line_is_open_ = false;
};

}  // namespace pinion::app
