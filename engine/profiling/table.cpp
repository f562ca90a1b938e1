#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "ir/limits.hpp"
#include "pinion/profile.hpp"
#include "plan.hpp"

namespace pinion {

std::string to_string(const Profile& profile) {
  std::vector<KernelProfile> kernels = profile.kernels;
  std::ranges::sort(kernels, std::greater(), &KernelProfile::seconds);
  double total = 0;
  for (const KernelProfile& kernel : kernels) total += kernel.seconds;
  const bool has_peak = profile.peak_bytes_per_second > 0;

  std::string text = fmt::format("{} step{} on {}: {:.3f} ms in kernels\n", profile.steps,
                                 profile.steps == 1 ? "" : "s", profile.device, 1e3 * total);
  text += has_peak ? fmt::format("Peak: a copy moves {:.1f} GB/s\n", 1e-9 * profile.peak_bytes_per_second)
                   : "Peak: not known, as there was no room for a copy\n";
  text += " time   launches    total ms     mean us       bytes     GB/s   peak  computes\n";
  for (const KernelProfile& kernel : kernels) {
    text += fmt::format("{:4.0f}% {:10} {:11.3f} {:11.1f} {:>11} {:8.1f} {:>6}  {}\n        {}\n",
                        total > 0 ? 100 * kernel.seconds / total : 0, kernel.count, 1e3 * kernel.seconds,
                        1e6 * kernel.mean_seconds(), plan::byte_size(kernel.bytes),
                        1e-9 * kernel.bytes_per_second(),
                        has_peak ? fmt::format("{:.0f}%", 100 * profile.share_of_peak(kernel)) : "-",
                        kernel.computes, kernel.schedule);
  }
  if (profile.events_left_out > 0) {
    text += fmt::format("The trace holds the first {} launches, and leaves out {}\n", profile.events.size(),
                        profile.events_left_out);
  }
  // Text from a checkpoint must not steer a terminal.
  std::ranges::replace_if(text, [](char c) { return c != '\n' && ir::is_control_character(c); }, '?');
  return text;
}

}  // namespace pinion
