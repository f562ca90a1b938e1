#include "stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "executor.hpp"

namespace pinion::runtime {
namespace {

/// Long enough to hide the wait at its end.
constexpr double sample_seconds = 2e-3;
constexpr double most_repeats = 256;
/// No noise makes up for this much, so such a lap is not run again.
constexpr double hopeless = 2;

double seconds_for(const cl::CommandQueue& queue, const Lap& lap, int repeats, bool& flag) {
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) lap.enqueue(flag = !flag);
  queue.finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

}  // namespace

std::vector<double> time_in_turns(const cl::CommandQueue& queue, const std::vector<Lap>& laps) {
  std::vector<double> least(laps.size(), std::numeric_limits<double>::infinity());
  std::vector<int> repeats(laps.size());
  bool flag = false;
  queue.finish();
  // The first round warms the driver, which may build only now, and the second finds the length of a sample.
  for (int round = 0; round < launches_to_time; ++round) {
    for (std::size_t k = 0; k < laps.size(); ++k) {
      if (round > 0 && repeats[k] == 0) continue;
      if (round > 2 && least[k] > hopeless * std::ranges::min(least)) continue;
      try {
        const double seconds = seconds_for(queue, laps[k], round < 2 ? 1 : repeats[k], flag);
        if (round < 2) repeats[k] = static_cast<int>(std::clamp(sample_seconds / seconds, 1.0, most_repeats));
        if (round > 0) least[k] = std::min(least[k], seconds / laps[k].steps);
      } catch (const cl::Error&) {
        repeats[k] = 0;
        least[k] = std::numeric_limits<double>::infinity();
        queue.finish();  // Throws if it is the device that has failed.
      }
    }
  }
  return least;
}

}  // namespace pinion::runtime
