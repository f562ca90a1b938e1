#include "support/random_graph.hpp"

#include <random>
#include <string>
#include <vector>

#include "pinion/ops.hpp"
#include "support/checks.hpp"
#include "support/random_families.hpp"

namespace pinion::testing {
namespace {

/// The size of a state's values.
double scale_of(Element element) { return element == Element::Int32 || element == Element::UInt8 ? 200 : 1; }

class Generator {
 public:
  Generator(std::uint64_t seed, Shape grid, Reads reads)
      : random_(seed), grid_(std::move(grid)), reads_(reads) {
    // Many real models have a single border rule, and the compiler treats some rules specially.
    if (below(2) == 0) only_border_ = border();
  }

  Graph run() {
    const Element usual = below(5) == 0 ? Element::Float64 : Element::Float32;
    std::vector<Field> states;
    for (int k = 0, count = 1 + below(3); k < count; ++k) {
      const Element element = below(4) == 0 ? static_cast<Element>(below(9)) : usual;
      const Shape tensor =
          below(6) != 0 ? Shape{} : Shape{reads_ == Reads::Anywhere && below(2) == 0 ? 35 : 2};
      states.push_back(graph_.state(
          "s" + std::to_string(k),
          random_array({grid_, tensor, element}, random_(), -scale_of(element), scale_of(element))));
      pool_.push_back(real_part(scalar_part(states.back())) / scale_of(element));
    }
    gain_ = graph_.parameter("gain", 0.7);
    if (below(3) == 0) {
      const Field clock = graph_.state("clock", {}, 0.5);
      clock.next(1 - 1.7 * clock * clock);
      gain_ = gain_ * clock;
    }
    // Values that vary along one axis alone, steadily or not.
    if (below(2) == 0) {
      const Field ramp = graph_.coordinate(grid_, below(static_cast<std::int64_t>(grid_.rank()))) / 64;
      pool_.push_back(below(2) == 0 ? ramp : ramp * gain_);
    }
    for (int k = 0, count = 2 + below(6); k < count; ++k) pool_.push_back(operation());
    for (const Field& state : states) {
      // A state may take another's value as it is; the others stay within (-1, 1).
      const Field& other = states[below(std::ssize(states))];
      const Field mixed = 0.5 / scale_of(state.element()) * state + pool_.back() + pick();
      const bool copies = &state != states.data() && other.type() == state.type() && below(5) == 0;
      state.next(copies ? other
                        : cast(mixed / (1 + abs(mixed)) * scale_of(state.element()), state.element()));
    }
    if (below(2) == 0) graph_.probe("probe", below(2) == 0 ? pick() : reduction(pool_.back()));
    return graph_;
  }

 private:
  int below(std::int64_t limit) { return static_cast<int>(random_() % limit); }
  Array array(const FieldType& type) { return random_array(type, random_()); }
  Border border() { return only_border_ ? *only_border_ : static_cast<Border>(below(4)); }
  Field pick() { return below(2) == 0 ? pool_.back() : pool_[below(std::ssize(pool_))]; }
  Field scalar_part(const Field& x) {
    return x.tensor().rank() == 0 ? x : vector_element(x, below(x.tensor()[0]));
  }

  /// A number from `low` to `high` for each grid axis, times `scale`.
  Shape per_axis(int low, int high, int scale = 1, int plus = 0) {
    std::vector<std::int64_t> numbers(grid_.rank());
    for (std::int64_t& number : numbers) number = (low + below(high - low + 1)) * scale + plus;
    return numbers;
  }

  Field filter(const Shape& taps) {
    const Array values = array({taps, {}, Element::Float32});
    return below(2) == 0 ? graph_.constant(values)
                         : graph_.parameter("filter" + std::to_string(pool_.size()), values) / 3;
  }

  Field reduction(const Field& x) {
    const int kind = below(3);
    if (kind == 0) return field_reduce_sum(x) / grid_.count();
    return kind == 1 ? field_reduce_min(x) : field_reduce_max(x);
  }

  Field far_operation(const Field& a, const Field& b) {
    const Border rule = border();
    switch (below(4)) {
      case 0: return a - reduction(b);
      case 1: return shift(a, per_axis(-70, 70), rule);
      case 2:
        return cross_correlate(a, graph_.constant(array({per_axis(0, grid_.rank() == 3 ? 2 : 7, 2, 1), {}})),
                               rule) /
               8;
      default: {
        const Field taps = filter(per_axis(1, 3));
        return cross_correlate(convolve(a, taps, Border::Full), taps, Border::Valid) / 4;
      }
    }
  }

  Field operation() {
    const Field a = pick();
    const Field b = pick();
    if (reads_ == Reads::Anywhere && below(3) == 0) return far_operation(a, b);
    const Border rule = border();
    if (below(2) == 0) {
      const Draw draw{graph_, a, b, rule, random_()};
      return reads_ == Reads::Anywhere && below(2) == 0 ? far_family(draw) : nearby_family(draw);
    }
    switch (below(13)) {
      case 0: return a * b + gain_;
      case 1: return a - gain_ * b;
      case 2: return a / (1 + sqrt(abs(b)));
      case 3: return min(a, b + 0.25) + max(a, -0.5);
      case 4: return where(a < b, a + 0.125, -b);
      case 5: return where(shift(graph_.constant(array({grid_, {}})), per_axis(-1, 1), rule) > 0, a, b / 3);
      case 6:
        return a + graph_.coordinate(grid_, below(static_cast<std::int64_t>(grid_.rank()))) % 3 -
               floor(4 * b) / 4;
      case 7:
      case 8: return a + 0.2 * laplacian(a, rule);
      case 9: return convolve(a, filter(per_axis(0, 1, 2, 1)), rule);
      case 10: return scalar_part(shift(vector_field({a, cast(b, a.element())}), per_axis(-1, 1), rule));
      case 11: return shift(a, per_axis(-3, 3), rule);
      default: return shift(a, per_axis(-1, 1), rule) - b;
    }
  }

  std::mt19937_64 random_;
  Shape grid_;
  Reads reads_;
  std::optional<Border> only_border_;
  Graph graph_;
  Field gain_;
  std::vector<Field> pool_;
};

}  // namespace

Graph random_graph(std::uint64_t seed, const Shape& grid, Reads reads) {
  return Generator(seed, grid, reads).run();
}

}  // namespace pinion::testing
