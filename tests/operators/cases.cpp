#include "cases.hpp"

namespace pinion::testing {
namespace {

std::vector<std::function<void(std::vector<Case>&)>>& families() {
  static std::vector<std::function<void(std::vector<Case>&)>> registered;
  return registered;
}

}  // namespace

Family::Family(const std::function<void(std::vector<Case>&)>& add_cases) { families().push_back(add_cases); }

const std::vector<Case>& all_cases() {
  static const std::vector<Case> cases = [] {
    std::vector<Case> added;
    for (const auto& add_cases : families()) add_cases(added);
    return added;
  }();
  return cases;
}

Fields as_parameters(Graph& graph, const std::vector<Array>& inputs) {
  Fields fields;
  for (const Array& input : inputs)
    fields.push_back(graph.parameter("input " + std::to_string(fields.size()), input));
  return fields;
}

}  // namespace pinion::testing
