#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pinion/interpreter.hpp"
#include "pinion/machine.hpp"
#include "support/checks.hpp"

namespace pinion::testing {

inline Options with_schedules(Schedules schedules, int steps_per_launch = 0) {
  Options options;
  options.schedules = schedules;
  options.steps_per_launch = steps_per_launch;
  return options;
}

inline Options without(std::vector<std::string> passes, Options options = {}) {
  options.disabled_passes = std::move(passes);
  return options;
}

/// Whether every field of `machine` has the bits of its namesake in `reference`.
template <class Reference>
::testing::AssertionResult same_fields(const Machine& machine, const Reference& reference) {
  for (const FieldInfo& field : machine.fields()) {
    if (auto result = same_bits(machine.read(field.name), reference.read(field.name)); !result) {
      return result << ", in '" << field.name << "' at step " << machine.steps() << "\n" << explain(machine);
    }
  }
  return ::testing::AssertionSuccess();
}

/// Compares a machine with the interpreter at step 0, and after a single step, a remainder and whole strides.
inline ::testing::AssertionResult steps_like_interpreter(Machine& machine, const Graph& graph,
                                                         const std::vector<int>& counts = {0, 1, 2, 9}) {
  Interpreter reference(graph);
  for (const int count : counts) {
    machine.step(count);
    reference.step(count);
    if (auto result = same_fields(machine, reference); !result) return result;
  }
  return ::testing::AssertionSuccess();
}

inline ::testing::AssertionResult runs_like_interpreter(const Graph& graph, const Options& options = {},
                                                        const std::vector<int>& counts = {0, 1, 2, 9}) {
  Machine machine = compile(graph, options);
  return steps_like_interpreter(machine, graph, counts);
}

/// A GPU's driver takes up to a second to make a context, so a program of many small machines keeps one open.
class OpenContext : public ::testing::Environment {
  void SetUp() override { machine_ = compile(Graph()); }
  void TearDown() override { machine_.reset(); }

  std::optional<Machine> machine_;
};

inline std::uint64_t launches_for(Machine& machine, int steps) {
  const std::uint64_t before = machine.launches();
  machine.step(steps);
  return machine.launches() - before;
}

}  // namespace pinion::testing
