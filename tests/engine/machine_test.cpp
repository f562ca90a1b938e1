#include <future>

#include "support/device.hpp"
#include "support/models.hpp"

namespace pinion::testing {
namespace {

TEST(Machine, CountsStepsAndResets) {
  Graph g;
  const Field count = g.state("count", {}, 5);
  count.next(g.probe("upcoming", count + g.parameter("by", 1)));
  Machine machine = compile(g);
  EXPECT_EQ(machine.step(), 1);
  EXPECT_EQ(machine.step(40), 41);
  EXPECT_EQ(machine.read("count").at(0), 46);
  EXPECT_EQ(machine.read("upcoming").at(0), 47);
  machine.write("by", 10);
  machine.reset();
  EXPECT_EQ(machine.steps(), 0);
  EXPECT_EQ(machine.read("upcoming").at(0), 15);
}

TEST(Machine, ReadsBackWhatWasWrittenInAnyLayout) {
  for (const FieldType& type : {FieldType{{}, {2, 3}}, FieldType{{5, 127}, {}},
                                FieldType{{3, 4, 99}, {2, 2}, Element::Float64}, FieldType{{1001}, {70}}}) {
    Graph g;
    g.state("x", random_array(type, 1));
    Machine machine = compile(g);
    EXPECT_TRUE(same_bits(machine.read("x"), random_array(type, 1)));
    machine.write("x", random_array(type, 2));
    machine.step(3);
    EXPECT_TRUE(same_bits(machine.read("x"), random_array(type, 2)));
  }
}

TEST(Machine, WritesReachTheCurrentCopyOfAStateAndProbesLeaveItAlone) {
  Graph g = gray_scott({17, 33});
  Machine machine = compile(g, without({"time-fusion"}));
  Interpreter reference(g);
  for (int round = 0; round < 2; ++round) {
    const Array values = random_array({{17, 33}, {}}, round, 0, 0.3);
    machine.write("v", values);
    reference.write("v", values);
    machine.step();
    reference.step();
    EXPECT_TRUE(same_fields(machine, reference));
  }
}

TEST(Machine, StartsStatesFromFormulasAndFromEachOther) {
  Graph g;
  const Field u = g.state("u", g.parameter("scale", 2) * g.coordinate({3, 5}, 1));
  const Field before = g.state("before", u);
  g.state("mean", field_reduce_sum(u) / 15);
  u.next(2 * u - before + 0.1 * laplacian(u, Border::Zero));
  before.next(u);
  EXPECT_TRUE(runs_like_interpreter(g));
}

TEST(Machine, IgnoresLaterChangesToItsGraph) {
  Graph g;
  const Field u = g.state("u", {2}, 1);
  Machine machine = compile(g);
  u.next(u + 1);
  machine.step();
  EXPECT_EQ(machine.read("u").at(0), 1);
}

TEST(Machine, RunsAnEmptyGraph) { EXPECT_EQ(compile(Graph()).step(7), 7); }

TEST(Machine, ListsItsFields) {
  const std::vector<FieldInfo> fields = compile(gray_scott({4, 6})).fields();
  std::string listing;
  for (const auto& [name, role, type] : fields)
    listing += name + " " + to_string(role) + " " + to_string(type) + "; ";
  EXPECT_EQ(
      listing,
      "feed parameter float32{}; total probe float32{}; u state float32{4, 6}; v state float32{4, 6}; ");
}

TEST(Machine, NamesEachMisuseAndCarriesOn) {
  Machine machine = compile(gray_scott({4, 6}));
  EXPECT_THAT([&] { machine.read("w"); }, fails_with("'w'", "'feed', 'total', 'u', 'v'"));
  EXPECT_THAT([&] { machine.write("total", 1); }, fails_with("'total' is a probe"));
  EXPECT_THAT([&] { machine.write("u", random_array({{6, 4}, {}}, 1)); },
              fails_with<TypeError>("float32{4, 6}", "float32{6, 4}"));
  EXPECT_THAT([&] { machine.step(-1); }, fails_with("step", "-1"));
  EXPECT_EQ(machine.step(), 1);
}

TEST(Machine, KeepsUsersTextOutOfItsKernels) {
  Graph g;
  const Field u = g.state("*/ #error hostile", {3});
  u.next(g.probe("hostile too", u + 1));
  const RuntimeInfo info = compile(g).runtime_info();
  ASSERT_FALSE(info.programs.empty());
  for (const ProgramInfo& program : info.programs)
    EXPECT_THAT(program.source, ::testing::Not(::testing::HasSubstr("hostile")));
}

TEST(Machine, EightOnThreadsEqualTheirSerialRuns) {
  const Graph graph = gray_scott({33, 40}, Border::Mirror);
  const auto run = [&](int steps) {
    Machine machine = compile(graph);
    for (int k = 0; k < 10; ++k) machine.step(steps);
    return machine.read("v");
  };
  std::vector<std::future<Array>> results(8);
  for (int k = 0; k < 8; ++k) results[k] = std::async(std::launch::async, run, k + 1);
  for (int k = 0; k < 8; ++k) EXPECT_TRUE(same_bits(results[k].get(), run(k + 1)));
}

}  // namespace
}  // namespace pinion::testing
