#pragma once

#include <functional>
#include <string>
#include <vector>

#include "pinion/graph.hpp"
#include "pinion/ops.hpp"
#include "support/random_array.hpp"

namespace pinion::testing {

using Fields = std::vector<Field>;

/// One use of an operator. `reference` is a Python expression of the inputs `a`, `b`, `c`... for its result.
struct Case {
  std::string name;
  std::vector<Array> inputs;
  std::function<Field(const Fields&)> build;
  std::string reference;
  /// The result's type, as `to_string` prints it.
  std::string type;
  /// The largest error, over the largest size in the result. With 0 every number must be equal.
  double tolerance = 0;
  /// Whether a device must give the interpreter's bits. If not, `tolerance` holds between the two as well.
  bool has_exact_operations = true;
  /// Each case on a device builds kernels, so variants that take no new path there may leave it out.
  bool runs_on_device = true;
};

/// Adds a family's cases to `all_cases` as the program starts.
struct Family {
  explicit Family(const std::function<void(std::vector<Case>&)>& add_cases);
};

const std::vector<Case>& all_cases();

/// A parameter for each of `inputs`, so that no operator sees their values as the graph is built.
Fields as_parameters(Graph& graph, const std::vector<Array>& inputs);

}  // namespace pinion::testing
