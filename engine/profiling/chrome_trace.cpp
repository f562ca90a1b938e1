#include <nlohmann/json.hpp>

#include "atomic_file.hpp"
#include "pinion/profile.hpp"

namespace pinion {
namespace {

using nlohmann::json;

/// A user's names need not be UTF-8.
std::string as_text(const json& value) { return value.dump(-1, ' ', false, json::error_handler_t::replace); }

}  // namespace

void write_chrome_trace(const std::filesystem::path& path, const Profile& profile) {
  const json about = {{"steps", profile.steps},
                      {"peak_bytes_per_second", profile.peak_bytes_per_second},
                      {"events_left_out", profile.events_left_out}};
  const json title = {
      {"name", "process_name"}, {"ph", "M"}, {"pid", 0}, {"args", {{"name", profile.device}}}};
  // Event by event, as one document would take a kilobyte of memory for each.
  runtime::write_atomically(path, runtime::Durability::SurvivesKill, [&](std::ostream& file) {
    file << R"({"otherData":)" << as_text(about) << R"(,"traceEvents":[)" << '\n' << as_text(title);
    for (const TraceEvent& event : profile.events) {
      const KernelProfile& kernel = profile.kernels.at(event.kernel);
      file << ",\n"
           << as_text({{"name", kernel.computes},
                       {"ph", "X"},
                       {"pid", 0},
                       {"tid", 0},
                       {"ts", 1e6 * event.start},
                       {"dur", 1e6 * event.seconds},
                       {"args", {{"schedule", kernel.schedule}, {"bytes", kernel.bytes}}}});
    }
    file << "\n]}\n";
  });
}

}  // namespace pinion
