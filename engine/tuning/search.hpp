#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "executor.hpp"
#include "tuning/candidates.hpp"
#include "tuning/findings.hpp"

namespace pinion::engine {

/// A candidate that is printed and checked.
struct Rival {
  kernels::Record record;
  std::size_t position = 0;
};

/// The search for one stencil kernel's fastest schedule. It changes the plan, and times nothing itself.
class Search {
 public:
  struct Limits {
    std::vector<int> depths;
    /// The most steps between two turns of a port, or 0.
    std::int64_t period = 0;
    std::size_t trials = 0;
    bool may_change_depth = false;
  };

  /// The plan and the graph must outlive it. With an empty `cache` it remembers nothing.
  Search(plan::Plan& plan, const ir::Dataflow& graph, runtime::Site site, Limits limits,
         const DeviceInfo& device, const std::filesystem::path& cache);

  /// Puts what an earlier run has found into the plan, if that is still sound.
  void recall();
  /// Up to `count` that have not been tried.
  std::vector<Rival> next(std::size_t count);
  void note_tried(const std::vector<Rival>& rivals);
  void adopt(const Rival& winner);
  /// Takes the stride out of the plan.
  void prefer_single_steps();
  void remember() const;

  runtime::Site site() const { return site_; }
  std::uint32_t kernel() const { return kernel_; }
  std::size_t trials() const { return findings_.tried.size(); }
  bool is_finished() const { return findings_.is_finished; }
  /// A line for `explain`, or nothing if there is nothing to say.
  std::string describe() const;

 private:
  const kernels::Record& record() const { return plan_.kernels[kernel_]; }
  void install(plan::Plan& plan, const kernels::Record& record) const;
  std::optional<Rival> checked(const Candidate& candidate) const;
  std::optional<Rival> winner_of(const Findings& findings) const;
  /// Takes up the remembered findings, once, and returns their winner.
  std::optional<Rival> load();

  plan::Plan& plan_;
  const ir::Dataflow& graph_;
  runtime::Site site_;
  std::uint32_t kernel_;
  Limits limits_;
  std::string first_fingerprint_;
  std::string first_description_;
  std::optional<runtime::CacheEntry> entry_;
  bool is_loaded_ = false;
  bool is_recalled_ = false;
  Findings findings_;
  std::optional<CandidateOrder> order_;
};

}  // namespace pinion::engine
