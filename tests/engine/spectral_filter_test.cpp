#include "pinion/ops.hpp"
#include "support/device.hpp"
#include "support/plans.hpp"

namespace pinion::testing {
namespace {

struct Model {
  Field filtered(const Field& factor) const { return rfft_inverse(spectrum * factor, grid); }
  std::size_t launches() const { return plan_for(g).sections[plan::Step].size(); }
  std::size_t transforms() const {
    const plan::Plan plan = plan_for(g);
    return std::ranges::count_if(plan.sections[plan::Step],
                                 [](const auto& launch) { return launch.call.has_value(); });
  }

  Shape grid{8, 128};
  Graph g;
  Field u = g.state("u", random_array({grid}, 1));
  Field spectrum = rfft(u);
  Field gain = g.constant(random_array({{8, 65}}, 2));
};

TEST(SpectralFilter, IsOneCallWithNoCopiesAroundIt) {
  Model m;
  m.u.next(clamp(m.u + m.filtered(m.gain), 0, 1));
  EXPECT_EQ(m.launches(), 2);
  EXPECT_EQ(m.transforms(), 1);
}

TEST(SpectralFilter, InAnInitialValueReadsInitialValues) {
  Graph g;
  const Field u = g.state("u", g.coordinate({16}, 0));
  const Field doubled = rfft_inverse(rfft(u) * g.full({{9}}, 2), {16});
  g.state("w", doubled);
  u.next(doubled);
  Machine machine = compile(g);
  for (int run = 0; run < 2; ++run, machine.reset()) {
    const std::vector<float> w = machine.read("w").to_vector<float>();
    for (int k = 0; k < 16; ++k) EXPECT_NEAR(w[k], 2 * k, 1e-4);
    machine.step(3);
  }
}

TEST(SpectralFilter, TakesTheSpectrumThatChangesAsItsSignal) {
  Model m;
  m.u.next(rfft_inverse(rfft(m.g.coordinate(m.grid, 0)) * m.spectrum, m.grid));
  EXPECT_EQ(m.transforms(), 1);
}

TEST(SpectralFilter, ServesComplexFieldsAndConvolutions) {
  Model complex_filter;
  const Field ramp = complex_filter.g.coordinate(complex_filter.grid, 0);
  complex_filter.u.next(real_part(fft_inverse(fft(complex_filter.u) * complex(ramp, 1))));
  EXPECT_EQ(complex_filter.transforms(), 1);
  Model m;
  m.u.next(convolve(m.u, m.g.coordinate({5, 5}, 1), Border::Mirror, {.method = Method::Fft}));
  EXPECT_EQ(m.transforms(), 1);
}

TEST(SpectralFilter, LeavesASharedSpectrumComputedOnce) {
  Model twice;
  twice.u.next(twice.filtered(twice.gain) * twice.filtered(-twice.gain));
  EXPECT_EQ(twice.transforms(), 3);
  Model squared;
  squared.u.next(squared.filtered(conjugate(squared.spectrum)));
  EXPECT_EQ(squared.transforms(), 2);
}

TEST(SpectralFilter, LeavesAHoistedSignalAlone) {
  Model m;
  const Field still = m.g.state("still", random_array({m.grid}, 3));
  m.u.next(real_part(fft_inverse(fft(complex(exp(still), still)) * m.u)));
  Machine machine = compile(m.g);
  Interpreter reference(m.g);
  machine.step(2);
  reference.step(2);
  EXPECT_TRUE(close_to(machine.read("u"), reference.read("u"), 2e-6));
}

TEST(SpectralFilter, GivesTheSameBitsWhateverIsProbedOrSwitchedOff) {
  Model m;
  const Field factor = complex(m.gain, m.g.parameter("phase", 0.5));
  m.u.next(m.filtered(factor));
  const auto run = [](auto runner) {
    runner.step(1);
    runner.write("phase", -0.25);
    runner.step(2);
    return runner.read("u");
  };
  const Array plain = run(compile(m.g));
  EXPECT_TRUE(close_to(plain, run(Interpreter(m.g)), 2e-6));
  m.g.probe("spectrum", m.spectrum);
  m.g.probe("other", m.filtered(m.gain));
  EXPECT_TRUE(same_bits(run(compile(m.g)), plain));
  EXPECT_TRUE(
      same_bits(run(compile(m.g, without({"common-subexpressions", "dead-code", "hoisting"}))), plain));
}

}  // namespace
}  // namespace pinion::testing
