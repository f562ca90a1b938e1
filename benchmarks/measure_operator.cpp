#include "measure_operator.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "timing.hpp"

namespace pinion::bench {
namespace {

/// A complex array's parts as one more tensor axis.
Array as_parts(const Array& array) {
  if (!is_complex(array.element())) return array;
  return Array::filled_by({array.grid(), concatenate(array.tensor(), {2}), Element::Float32},
                          [&](std::span<std::byte> to) { std::ranges::copy(array.bytes(), to.begin()); });
}

std::vector<At> sample_positions(const FieldType& type) {
  constexpr std::int64_t most = 7;
  const std::int64_t count = std::min(most, type.count());
  const std::int64_t columns = type.grid.rank() == 2 ? type.grid[1] : 1;
  std::vector<At> positions;
  for (std::int64_t k = 0; k < count; ++k) {
    // The first number, the last, and some that lie on no diagonal.
    const std::int64_t flat = k == 1 ? type.count() - 1 : k * 2'654'435'761 % type.count();
    const std::int64_t point = flat / type.tensor.count();
    positions.push_back({point / columns, point % columns, flat % type.tensor.count()});
  }
  return positions;
}

Field random_input(Graph& g, const std::string& name, const FieldType& type) {
  const auto noise = [&](int stream) {
    return g.uniform(type.grid, name[0] + 256 * stream, Element::Float32, type.tensor);
  };
  const Field values = is_complex(type.element) ? complex(noise(0), noise(1))
                                                : noise(0) * (is_integer(type.element) ? 256 : 1);
  return g.state(name, cast(values, type.element));
}

}  // namespace

nlohmann::json measure(const OperatorCase& operation, std::int64_t side, Options options, int runs) {
  side /= operation.shrink;
  const FieldType input{{side, side}, operation.tensor, operation.element};
  Graph g;
  const Field a = random_input(g, "a", input);
  const Field result = operation.build(a, random_input(g, "b", input));
  g.parameter("ready", 1);
  g.state("result", g.full(result.type())).next(result);
  // The inputs never change, so by default the operator would run only once.
  options.disabled_passes = {"hoisting"};
  options.steps_per_launch = 1;
  Machine machine = compile(g, options);
  machine.step();
  constexpr double seconds_a_run = 0.05;
  const int steps = 1 + static_cast<int>(seconds_a_run / seconds_of([&] { machine.step(); }));

  const Image first{as_parts(machine.read("a"))};
  const Image second{as_parts(machine.read("b"))};
  std::map<std::size_t, double> expected;
  std::vector<double> times;
  for (int run = 0; run < runs; ++run) {
    machine.reset();
    machine.read("ready");  // Waits for the reset.
    times.push_back(seconds_of([&] { machine.step(steps); }) / steps);
    const Array got = as_parts(machine.read("result"));
    for (const At at : sample_positions(got.type())) {
      const std::int64_t columns = got.grid().rank() == 2 ? got.grid()[1] : 1;
      const std::size_t flat = (at.row * columns + at.column) * got.tensor().count() + at.element;
      if (!expected.contains(flat)) expected[flat] = operation.expected(first, second, at);
      if (std::abs(got.at(flat) - expected[flat]) <=
          operation.tolerance * std::max(1.0, std::abs(expected[flat])))
        continue;
      throw Error(fmt::format("{}: number {} is {} and should be {}", operation.name, flat, got.at(flat),
                              expected[flat]));
    }
  }
  nlohmann::json row = {
      {"family", operation.family}, {"side", side}, {"microseconds", 1e6 * median_of(times)}};
  const double bytes =
      operation.reads * static_cast<double>(input.bytes()) + static_cast<double>(result.type().bytes());
  if (operation.reads > 0) row["gigabytes_per_second"] = bytes / median_of(times) / 1e9;
  return row;
}

nlohmann::json measure_ports(bool pipelined, std::int64_t side, const Options& options, int runs) {
  // Callbacks touch one number, so that the figure is the transfers' and not the host's.
  const auto fetch = [](Frame& frame) {
    if (frame.step() < 2) std::ranges::fill(frame.values<float>(), 0.0F);
    frame.values<float>().back() = static_cast<float>(frame.step());
    return true;
  };
  const auto check = [pipelined](const Frame& frame) {
    if (frame.values<float>().back() != 2.0F * static_cast<float>(frame.step()))
      throw Error(fmt::format("{}pipelined ports: frame {} is wrong", pipelined ? "" : "un", frame.step()));
  };
  Graph g;
  const Field frame = g.sensor("in", {{side, side}}, fetch, {.pipelined = pipelined});
  g.actuator("out", 2 * frame + median_filter(frame, 7, Border::Zero), check, {.pipelined = pipelined});
  Machine machine = compile(g, options);
  constexpr int frames = 30;
  std::vector<double> times(runs);
  for (double& time : times) time = seconds_of([&] { machine.step(frames); }) / frames;
  return {{"family", "ports"}, {"side", side}, {"microseconds", 1e6 * median_of(times)}};
}

}  // namespace pinion::bench
