// Each case on the device against the interpreter. Kernel builds take most of the time, so a case runs in
// one of four settings, or in all of them if PINION_TEST_ALL_SETTINGS is set.

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "cases.hpp"
#include "support/device.hpp"

namespace pinion::testing {
namespace {

[[maybe_unused]] const auto* const open_context = ::testing::AddGlobalTestEnvironment(new OpenContext);

struct Trial {
  const Case* use;
  bool is_fused;
  Schedules schedules;
  std::string name;
};

std::ostream& operator<<(std::ostream& out, const Trial& trial) { return out << trial.use->name; }

std::vector<Trial> all_trials() {
  constexpr int settings = 4;
  const int settings_per_case = std::getenv("PINION_TEST_ALL_SETTINGS") == nullptr ? 1 : settings;
  std::vector<Trial> trials;
  for (const Case& use : all_cases()) {
    for (int k = 0; use.runs_on_device && k < settings_per_case; ++k) {
      const bool is_fused = trials.size() / 2 % 2 == 1;
      const bool is_for_gpu = trials.size() % 2 == 1;
      std::string name = use.name + (is_fused ? " fused" : " alone") + (is_for_gpu ? " gpu " : " cpu ");
      std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
      trials.push_back({&use, is_fused, is_for_gpu ? Schedules::Gpu : Schedules::Cpu,
                        name + std::to_string(trials.size())});
    }
  }
  return trials;
}

/// An exact operator that keeps the type and undoes itself.
Field mirrored(const Field& x) {
  const Field flipped = flip(x);
  const Field negated = -flipped;
  return negated.element() == x.element() && x.element() != Element::Color ? negated : flipped;
}

Array mirrored(const Array& array) {
  Graph graph;
  graph.probe("mirrored", mirrored(graph.constant(array)));
  return Interpreter(graph).read("mirrored");
}

/// The case between producers that give its own inputs, and a consumer.
Field fused(Graph& graph, const Case& use) {
  std::vector<Array> stored;
  for (const Array& input : use.inputs) stored.push_back(mirrored(input));
  Fields inputs = as_parameters(graph, stored);
  for (Field& input : inputs) input = mirrored(input);
  return mirrored(use.build(inputs));
}

class Operators : public ::testing::TestWithParam<Trial> {};

TEST_P(Operators, MatchTheInterpreter) {
  const Case& use = *GetParam().use;
  Graph graph;
  graph.probe("result",
              GetParam().is_fused ? fused(graph, use) : use.build(as_parameters(graph, use.inputs)));
  const Array expected = Interpreter(graph).read("result");
  const Machine machine = compile(graph, with_schedules(GetParam().schedules));
  const Array got = machine.read("result");
  EXPECT_TRUE(use.has_exact_operations ? same_bits(got, expected) : close_to(got, expected, use.tolerance));
}

INSTANTIATE_TEST_SUITE_P(OnDevice, Operators, ::testing::ValuesIn(all_trials()),
                         [](const auto& trial) { return trial.param.name; });

}  // namespace
}  // namespace pinion::testing
