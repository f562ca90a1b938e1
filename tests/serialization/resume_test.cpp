#include <fmt/format.h>

#include "saved_run.hpp"
#include "support/random_graph.hpp"
#include "support/streams.hpp"

namespace pinion::testing {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> sources_of(const Machine& machine) {
  std::vector<std::string> sources;
  for (const ProgramInfo& program : machine.runtime_info().programs) sources.push_back(program.source);
  return sources;
}

TEST_F(SavedRun, ContinuesBitForBitInAProgramWithoutItsGraph) {
  const std::string command =
      fmt::format("'{}' '{}' 63", beside_this_program("resume_checkpoint").string(), path.string());
  ASSERT_EQ(std::system(command.c_str()), 0);
  Machine unbroken = compile(graph);
  unbroken.step(100);
  const Machine resumed = restore(path);
  EXPECT_EQ(resumed.steps(), 100);
  EXPECT_TRUE(same_fields(resumed, unbroken));
}

TEST_F(SavedRun, RebuildsTheSavedKernelsAndDoesNotFuseAgain) {
  const Machine resumed = restore(path);
  EXPECT_EQ(resumed.steps_per_launch(), 5);  // No depth that the cost model tries.
  EXPECT_EQ(sources_of(resumed), sources_of(machine));
}

TEST_F(SavedRun, IsCompiledAnewWhereItsRecordsDoNotSuit) {
  const Schedules other = machine.device().type == DeviceType::Cpu ? Schedules::Gpu : Schedules::Cpu;
  Machine resumed = restore(path, with_schedules(other));
  EXPECT_NE(sources_of(resumed), sources_of(machine));
  resumed.step(20);
  machine.step(20);
  EXPECT_TRUE(same_fields(resumed, machine));
}

TEST_F(SavedRun, KeepsWrittenValuesAndResetsToTheOriginalStart) {
  machine.write("feed", 0.05);
  machine.write("u", 0.75);
  save(machine, path);
  Machine resumed = restore(path);
  EXPECT_TRUE(same_fields(resumed, machine));
  resumed.reset();
  EXPECT_EQ(resumed.steps(), 0);
  Interpreter reference(graph);
  reference.write("feed", 0.05);
  resumed.step(3);
  reference.step(3);
  EXPECT_TRUE(same_fields(resumed, reference));
}

TEST_F(SavedRun, IsDescribedAndReadWithoutAMachine) {
  const CheckpointInfo info = inspect(path);
  EXPECT_EQ(info.format_version, 2);
  EXPECT_EQ(info.steps, 37);
  EXPECT_EQ(info.device, machine.device().name);
  EXPECT_EQ(info.fields.size(), 4);
  EXPECT_THAT(info.kernels, ::testing::Contains(::testing::HasSubstr("up to 5 steps")));
  EXPECT_TRUE(same_bits(read_saved_field(path, "v"), machine.read("v")));
  EXPECT_EQ(read_saved_field(path, "feed").at(0), 0.035F);
  EXPECT_THAT([&] { read_saved_field(path, "total"); }, fails_with("'total' is a probe"));
}

TEST(Checkpoint, HoldsAFormulaInPlaceOfItsValuesAndArraysOfManyChunks) {
  Graph g;
  const Shape grid = {1100, 1001};
  const Field u = g.state("u", g.coordinate(grid, 0) * g.coordinate(grid, 1));
  u.next(u + 1);
  Machine machine = compile(g, without({"time-fusion"}));
  machine.step(2);
  const ScratchFolder folder;
  save(machine, folder / "run");
  EXPECT_LT(fs::file_size(folder / "run"), 1.01 * sizeof(float) * grid.count());
  Machine resumed = restore(folder / "run");
  EXPECT_TRUE(same_fields(resumed, machine));
  resumed.reset();
  EXPECT_EQ(resumed.read("u").at(grid.count() - 1), 1099 * 1000);
}

TEST(Checkpoint, CarriesRandomGraphs) {
  const ScratchFolder folder;
  for (int seed = 300; seed < 306; ++seed) {
    const Graph graph = random_graph(seed, {11, 23}, seed % 2 == 0 ? Reads::Nearby : Reads::Anywhere);
    Machine machine = compile(graph);
    machine.step(3);
    save(machine, folder / "run");
    Machine resumed = restore(folder / "run");
    resumed.step(4);
    Interpreter reference(graph);
    reference.step(7);
    EXPECT_TRUE(same_fields(resumed, reference)) << seed;
  }
}

/// The graph in version-1.pinion. It uses every exact operation and every kind of node.
Graph version_1_graph() {
  Graph g;
  const Shape grid = {5, 7};
  const Field u = g.state("u", random_array({grid, {}}, 1));
  const Field w = g.state("w", cast(vector_field({u, g.coordinate(grid, 1)}), Element::Float64));
  const Field smooth = convolve(u, g.constant(random_array({{3, 3}, {}}, 2)), Border::Mirror);
  const Field mixed = where(u <= smooth, min(u, 0.5), max(-u, smooth)) +
                      g.parameter("gain", 0.3) * shift(u, {1, -2}, Border::Zero);
  u.next(mixed / (1 + sqrt(abs(mixed))) - floor(u * 3) % 2 * (u != smooth) / 8 + (u == 0) - (u < -0.9));
  w.next(w + 0.1 * laplacian(w, Border::Clamp) + field_reduce_max(u) * field_reduce_min(u));
  g.probe("total", field_reduce_sum(w));
  return g;
}

TEST(Checkpoint, OfFormatVersion1OpensWhole) {
  Machine resumed = restore(beside_this_program("version-1.pinion"));
  Interpreter reference(version_1_graph());
  EXPECT_EQ(resumed.steps(), reference.step(11));
  EXPECT_TRUE(same_fields(resumed, reference));
  EXPECT_EQ(resumed.step(9), reference.step(9));
  EXPECT_TRUE(same_fields(resumed, reference));
  resumed.reset();
  reference.reset();
  EXPECT_TRUE(same_fields(resumed, reference));
}

/// The graph in version-2.pinion. It uses the views, layouts, reductions and ports that version 2 added.
Graph version_2_graph(const Bindings& bindings) {
  Graph g;
  const Shape grid = {6, 9};
  const Scope scope = g.scope("v2");
  const Field frame =
      g.sensor("in", {grid}, std::get<Sensor>(bindings.at("v2/in")), {.pipelined = true, .every = 2});
  const Field total = g.host_operator("total", {frame}, {}, std::get<HostOperator>(bindings.at("v2/total")));
  const Field z = g.state("z", random_array({grid, {}, Element::Complex64}, 1));
  const Field color = g.state("color", color_field(g.uniform(grid, 2)));
  const Field half = g.state("half", grid, 0.1, Element::Float16);
  const Field u = magnitude(z);
  z.next(complex(cumsum(u, 1) / 9, scatter_add(u, {5 * u, 7 * u}, g.uniform(grid, 3))) / (2 + total / 99));
  color.next(upsample(downsample(color, 3), 3) * 0.5 + u / 2);
  half.next(cast(half + scatter_add(u, {1, 2}, cast(u, Element::Float64)), Element::Float16));
  g.probe("there and back", round(real_part(fft_inverse(fft(cast(9 * u, Element::Int32))))) + 0);
  g.actuator("out", frame + u, std::get<Actuator>(bindings.at("v2/out")), {true, 3, random_array({grid}, 4)});
  return g;
}

TEST(Checkpoint, OfFormatVersion2OpensWhole) {
  const std::array<Recorder, 2> sinks;
  const auto bindings = [&](std::size_t k) {
    return Bindings{{"v2/in", CountingSource().sensor()},
                    {"v2/total", RunningTotal().function()},
                    {"v2/out", sinks.at(k).actuator()}};
  };
  RestoreOptions options;
  options.bindings = bindings(0);
  Machine resumed = restore(beside_this_program("version-2.pinion"), options);
  Interpreter reference(version_2_graph(bindings(1)));
  EXPECT_EQ(resumed.steps(), reference.step(7));
  sinks[1].seen->clear();
  EXPECT_TRUE(same_fields(resumed, reference));
  EXPECT_EQ(resumed.step(6), reference.step(6));
  EXPECT_TRUE(same_fields(resumed, reference));
  resumed.reset();
  reference.reset();
  EXPECT_TRUE(same_fields(resumed, reference));
  EXPECT_EQ(*sinks[0].seen, *sinks[1].seen);
}

}  // namespace
}  // namespace pinion::testing
