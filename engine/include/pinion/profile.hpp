#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "pinion/machine.hpp"

namespace pinion {

/// One kernel or library call at one place in a machine's plan, over all its launches.
struct KernelProfile {
  std::string computes;
  std::string schedule;
  std::uint64_t count = 0;
  double seconds = 0;
  std::uint64_t bytes = 0;  ///< Of the fields that one launch reads and writes.

  double mean_seconds() const { return count > 0 ? seconds / static_cast<double>(count) : 0; }
  double bytes_per_second() const { return seconds > 0 ? static_cast<double>(bytes) / mean_seconds() : 0; }
};

/// One launch, by the device's clock.
struct TraceEvent {
  std::size_t kernel = 0;  ///< Its position in `Profile::kernels`.
  double start = 0;        ///< Seconds after the first launch began.
  double seconds = 0;
};

struct Profile {
  static constexpr std::size_t max_events = 100'000;

  std::string device;
  std::uint64_t steps = 0;
  /// What a plain copy reads and writes. 0 if the device had no room to measure it.
  double peak_bytes_per_second = 0;
  std::vector<KernelProfile> kernels;  ///< In the order of their first launches.
  std::vector<TraceEvent> events;      ///< The first `max_events` launches.
  std::uint64_t events_left_out = 0;

  /// 0 if the peak is not known. Fields that stay in a cache can exceed 1.
  double share_of_peak(const KernelProfile& kernel) const {
    return peak_bytes_per_second > 0 ? kernel.bytes_per_second() / peak_bytes_per_second : 0;
  }
};

/// Advances the machine as `step(steps)` does, and times every launch.
Profile profile(Machine& machine, std::int64_t steps);

/// A table, with the kernel that took longest first.
std::string to_string(const Profile& profile);

/// Writes the events for Perfetto or chrome://tracing. If that fails, `path` is untouched.
void write_chrome_trace(const std::filesystem::path& path, const Profile& profile);

}  // namespace pinion
