#include "tuning/findings.hpp"

#include <fmt/ranges.h>

#include <iterator>
#include <sstream>

namespace pinion::engine {

std::string fingerprint(const kernels::Record& record) {
  const std::string text =
      fmt::format("{}\n{}\n{}", kernels::describe(record), record.kernel.schedule.registers, record.source);
  return runtime::wide_hash(text.data(), text.size());
}

Findings load_findings(const runtime::CacheEntry& entry) {
  const auto bytes = entry.load();
  if (!bytes) return {};
  std::istringstream text(std::string(bytes->begin(), bytes->end()));
  Findings found;
  if (!(text >> found.depth >> found.position >> found.winner >> found.is_finished >>
        found.prefers_single_steps))
    return {};
  found.tried.insert(std::istream_iterator<std::string>(text), {});
  return found;
}

void store_findings(const runtime::CacheEntry& entry, const Findings& findings) {
  const std::string text =
      fmt::format("{} {} {} {:d} {:d}\n{}\n", findings.depth, findings.position, findings.winner,
                  findings.is_finished, findings.prefers_single_steps, fmt::join(findings.tried, "\n"));
  entry.store({text.begin(), text.end()});
}

}  // namespace pinion::engine
