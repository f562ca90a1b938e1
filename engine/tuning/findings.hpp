#pragma once

#include <set>
#include <string>

#include "binary_cache.hpp"
#include "record/kernel.hpp"

namespace pinion::engine {

/// What the trials of one kernel have shown. It holds no schedule, only the way to one that the cost model
/// offers, so no file can make up its own.
struct Findings {
  /// The winner's depth, or 0 if nothing has beaten the first schedule.
  int depth = 0;
  std::size_t position = 0;  ///< See `Candidate`.
  std::string winner = "none";
  bool is_finished = false;
  bool prefers_single_steps = false;
  std::set<std::string> tried;
};

/// Names all that decides a kernel's speed. `winner` and `tried` are these.
std::string fingerprint(const kernels::Record& record);

/// None if the entry is missing or damaged.
Findings load_findings(const runtime::CacheEntry& entry);
void store_findings(const runtime::CacheEntry& entry, const Findings& findings);

}  // namespace pinion::engine
