#include "support/device.hpp"
#include "support/streams.hpp"
#include "support/user_kernels.hpp"

namespace pinion::testing {
namespace {

using ::testing::HasSubstr;

TEST(ALambdaOperator, FusesThroughTimeLikeTheBuiltInThatItSpells) {
  const auto heat = [](bool by_lambda) {
    Graph g;
    const Field u = g.state("u", random_array({{70, 131}}, 1));
    const auto neighbours = [&](const std::vector<Field>& p) {
      return gather(u, {p[0] - 1, p[1]}, Border::Mirror) + gather(u, {p[0], 2 + p[1]}, Border::Cyclic);
    };
    u.next(0.5 * (by_lambda ? g.compute(u.grid(), neighbours)
                            : shift(u, {1, 0}, Border::Mirror) + shift(u, {0, -2}, Border::Cyclic)));
    return g;
  };
  for (const Schedules schedules : {Schedules::Gpu, Schedules::Cpu}) {
    Machine machine = compile(heat(true), with_schedules(schedules, 3));
    EXPECT_EQ(launches_for(machine, 12), 4) << explain(machine);
    Interpreter built_in(heat(false));
    built_in.step(12);
    EXPECT_TRUE(same_fields(machine, built_in));
  }
}

constexpr const char* row_statistics = R"(
kernel void rows(global const float* x, global const int* offset, global float* sums, global uchar* unused,
                 global int* signs) {
  local float shared[99];
  const int column = get_global_id(0), row = get_global_id(1);
  shared[column] = x[(3 + row) * 99 + column];  // The second plane.
  barrier(CLK_LOCAL_MEM_FENCE);
  if (shared[column] > 0) atomic_inc(signs + row);
  if (column > 0) return;
  float sum = *offset;
  for (int k = 0; k < 99; ++k) sum += shared[k];
  sums[row] = sum;
  unused[row] = 1;
})";

TEST(AnOpenClKernel, HasSeveralOutputsLocalMemoryAndItsOwnGroup) {
  Graph g;
  // Rows of 99 are padded in Pinion's own layout.
  const Field x = g.state(
      "x", cast(cast(g.constant(random_array({{3, 99}, {2}}, 1, -9, 9)), Element::Int32), Element::Float32));
  const std::vector<Field> results =
      opencl_kernel({x, g.step_number()}, {{{3}}, {{3}, {}, Element::UInt8}, {{3}, {}, Element::Int32}},
                    {{"rows", row_statistics, {3, 99}, {1, 99}}});
  x.next(x + sum(results[2]) % 3);
  const Field second = vector_element(x, 1);
  g.probe("sums", results[0]);
  g.probe("signs", results[2]);
  g.probe("expected sums", sum(second, 1) + g.step_number());
  g.probe("expected signs", sum(cast(second > 0, Element::Bool), 1));
  Machine machine = compile(g);
  for (const int steps : {0, 3}) {
    machine.step(steps);
    EXPECT_THAT(
        machine.read("sums").to_vector<float>(),
        ::testing::Pointwise(::testing::FloatNear(1e-3), machine.read("expected sums").to_vector<float>()));
    EXPECT_TRUE(same_bits(machine.read("signs"), machine.read("expected signs")));
  }
  EXPECT_THAT([&] { Interpreter(g).step(); }, fails_with("cannot run the OpenCL C", "opencl_kernel"));
}

TEST(AnOpenClKernel, ThatNoStepChangesKeepsEveryResult) {
  Graph g;
  const std::string source =
      "kernel void both(global const float* x, global float* y, global float* z) { *y = *x, *z = -*x; }";
  const std::vector<Field> results = opencl_kernel({g.parameter("x", 7)}, {{}, {}}, {{"both", source, {1}}});
  const Field total = g.state("total", {});
  total.next(total + results[0]);
  g.probe("second", results[1] + 1);
  Machine machine = compile(g);
  machine.step(2);
  EXPECT_EQ(machine.read("total").at(0), 14);
  EXPECT_EQ(machine.read("second").at(0), -6);
}

TEST(AnOpenClKernel, SettlesOnItsFastestVariantWithoutTouchingTheRun) {
  Graph g;
  const CountingSource source;
  const Field u = g.state("u", {64});
  const KernelVariant foreign{"foreign", "#error for another vendor", {64}};
  u.next(opencl_kernel({u + g.sensor("in", {}, source.sensor())}, {u.type()},
                       {increment("slow", 1'000'000), foreign, increment("quick", 0)})[0]);
  const ScratchFolder cache;
  Options options;
  options.cache_directory = cache.path();
  for (const bool is_remembered : {false, true}) {
    Machine machine = compile(g, options);
    EXPECT_EQ(machine.step(2), 2);
    EXPECT_EQ(machine.read("u").at(63), 10 + 1 + 11 + 1);
    EXPECT_EQ(*source.position, 3);
    const std::string text = explain(machine);
    EXPECT_THAT(text, HasSubstr("'quick', in use"));
    EXPECT_EQ(text.find("timed at") == std::string::npos, is_remembered) << text;
    EXPECT_EQ(text.find("for another vendor") == std::string::npos, is_remembered) << text;
  }
}

TEST(AnOpenClKernel, IsRefusedWithTheCause) {
  const auto compiled = [](const std::function<void(KernelVariant&)>& change) {
    return [=] {
      Graph g;
      KernelVariant variant = increment("add", 0);
      change(variant);
      g.probe("y", opencl_kernel({g.state("x", {64})}, {{{64}}}, {variant})[0]);
      compile(g);
    };
  };
  using Variant = KernelVariant;
  EXPECT_THAT(compiled([](Variant& v) { v.source += "misspelt"; }),
              fails_with<BuildError>("user_operator_test.cpp", "misspelt"));
  EXPECT_THAT(compiled([](Variant& v) { v.function = "other"; }),
              fails_with<BuildError>("'other'", "no kernel of that name"));
  EXPECT_THAT(compiled([](Variant& v) { v.source = "kernel void add(global float* x) {}"; }),
              fails_with<BuildError>("takes 1 arguments", "2 inputs and outputs"));
  EXPECT_THAT(compiled([](Variant& v) { v.work_items = v.group = {1 << 20}; }),
              fails_with<BuildError>("too large"));
  EXPECT_THAT(compiled([](Variant& v) { v.group = {48}; }),
              fails_with<TypeError>("divides", "{64} in groups of {48}"));
  EXPECT_THAT(compiled([](Variant& v) { v.work_items = {}; }), fails_with<TypeError>("1 to 3 axes"));
}

}  // namespace
}  // namespace pinion::testing
