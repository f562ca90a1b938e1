#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "loops/host_fields.hpp"

namespace pinion::bench {

/// What results are held to: one state of the reference, after its last step.
class Check {
 public:
  /// Made before the last step, to learn how much that step changes.
  Check(const HostFields& reference, int field, Element element);
  /// Called after the last step. Throws if the state is not finite, holds denormals or has stopped changing.
  void settle();

  /// The error allowed to a result that rounds differently: a hundredth of the state's spread or a quarter of
  /// a step's typical change, whichever is less. So a missed step cannot pass.
  double tolerance() const { return tolerance_; }
  /// Over all cells; infinite if there is a NaN.
  double largest_error(const Array& result) const;
  /// The corners, which show a wrong border, and scattered cells: for the peers to check themselves by.
  nlohmann::json samples() const;

 private:
  auto with_values(auto function) const;
  std::vector<double> sampled() const;

  const HostFields* reference_;
  int field_;
  Element element_;
  std::vector<std::int64_t> positions_;
  std::vector<double> before_;
  double tolerance_ = 0;
};

}  // namespace pinion::bench
