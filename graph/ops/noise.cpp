#include <array>
#include <cmath>
#include <numbers>

#include "ir/integers.hpp"
#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;
using Words = std::array<Term, 4>;

enum class Distribution : std::uint8_t { Uniform, Normal };

/// The step count, as its low and its high word. It is a state like any other, so it fuses through time.
Field clock_of(const Call& call, const std::shared_ptr<ir::Dataflow>& graph) {
  if (graph->clock) return ir::Access::field(graph, *graph->clock);
  const FieldType type{{}, {2}, Element::Int32};
  ir::Node state = call.node(ir::Kind::State, type);
  state.name = "the step count";
  state.initial = ir::Access::node(call.compute(type, [](Point& point) { return point.number(0); }));
  Field clock = call.add(std::move(state));
  const Field next = call.compute(type, [&](Point& point) {
    const Term carry = count_of(equal(point.element(clock, {point.index(0)}), -1));
    return point.read(clock) + pick(point.is_inside(point.tensor[0], 1), 1, carry);
  });
  ir::node_of(clock).next = ir::Access::node(next);
  graph->clock = ir::Access::node(clock);
  return clock;
}

/// Philox4x32-10, by Salmon, Moraes, Dror and Shaw.
Words philox(Words x, std::uint64_t seed) {
  const auto word = [&](std::uint32_t bits) { return x[0].like(static_cast<std::int32_t>(bits)); };
  std::array key = {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32)};
  for (int round = 0; round < 10; ++round, key[0] += 0x9E3779B9, key[1] += 0xBB67AE85) {
    const Term first = word(0xD2511F53);
    const Term second = word(0xCD9E8D57);
    x = {apply(Op::MultiplyHigh, second, x[2]) ^ x[1] ^ word(key[0]), second * x[2],
         apply(Op::MultiplyHigh, first, x[0]) ^ x[3] ^ word(key[1]), first * x[0]};
  }
  return x;
}

/// In [0, 1), from the top bits of one word for float32, or two for float64.
Term fraction(const Term* words, Scalar type) {
  if (type == Scalar::Float32) return shifted_down(words[0], 8).as(type) * 0x1p-24;
  return (shifted_down(words[0], 5).as(type) * 0x1p26 + shifted_down(words[1], 6).as(type)) * 0x1p-53;
}

/// Box and Muller's pair, from twice as many words; `second` says which of the two.
Term gaussian(const Term* words, Scalar type, const Term& second) {
  const bool is_wide = type == Scalar::Float64;
  // In (0, 1], with all the bits that a small value can hold, since they make the tails.
  const Term radial =
      is_wide ? 1 - fraction(words, type) : (shifted_down(words[0], 1).as(type) + 1) * 0x1p-31;
  const Term turn = fraction(words + (is_wide ? 2 : 1), type) - pick(second, radial.like(0.75), 0.5);
  return (-2 * radial.apply(Op::Log)).apply(Op::Sqrt) * (turn * (2 * std::numbers::pi)).apply(Op::Cos);
}

/// Neighbours along the fastest axis share one counter, so that a vector of them needs one block of words.
Field noise(const Call& call, const Field& clock, const FieldType& type, std::uint64_t seed,
            Distribution distribution) {
  call.expect_sound(type);
  if (type.element > Element::Float64) call.refuse("float32 or float64", to_string(type.element));
  const Scalar scalar = ir::scalar_of(type.element);
  const std::size_t words_each = size_of(type.element) / 4;
  const auto per_block = static_cast<std::int64_t>(4 / words_each);
  return call.compute(type, [&](Point& point) {
    const Shape extents = concatenate({1}, concatenate(type.tensor, type.grid));
    Values at = joined({point.index(0)}, joined(point.tensor, point.grid));
    const Value place = point.remainder(at.back(), per_block);
    at.back() = point.quotient(at.back(), per_block);
    const Value block = point.position(
        with_extent(extents, at.size() - 1, divide_up(extents.extents().back(), per_block)), at);

    const auto word = [&](Value index) { return point.term(index).as(Scalar::Int32); };
    const auto step = [&](int number) { return point.element(clock, {point.index(number)}); };
    constexpr std::int64_t word_range = std::int64_t{1} << 31;
    const Words words =
        philox({word(point.remainder(block, word_range)), word(point.quotient(block, word_range)), step(0),
                distribution == Distribution::Normal ? step(1) ^ INT32_MIN : step(1)},
               seed);

    const std::size_t count = distribution == Distribution::Normal ? 2 * words_each : words_each;
    const Value share = distribution == Distribution::Normal ? point.quotient(place, 2) : place;
    std::vector<Term> own;
    for (std::size_t k = 0; k < count; ++k) {
      Values options;
      for (std::size_t first = 0; first < words.size(); first += count)
        options.push_back(words[first + k].value);
      own.push_back(point.term(point.choose(share, options)));
    }
    if (distribution == Distribution::Uniform) return fraction(own.data(), scalar);
    return gaussian(own.data(), scalar, point.is_inside(point.offset(point.remainder(place, 2), -1), 1));
  });
}

}  // namespace

Field Graph::step_number(Element element, Location at) {
  const Call call("step_number", {}, at, graph_);
  if (element != Element::Int32 && element > Element::Float64)
    call.refuse("int32, float32 or float64", to_string(element));
  const Field clock = clock_of(call, graph_);
  return call.compute({{}, {}, element}, [&](Point& point) {
    const Term low = point.element(clock, {point.index(0)});
    if (element == Element::Int32) return low;
    // The low word is signed, so from 2^31 on it borrows from the high one.
    const Term high = point.element(clock, {point.index(1)}) + count_of(low < 0);
    const Scalar type = ir::scalar_of(element);
    return high.as(type) * 0x1p32 + low.as(type);
  });
}

Field Graph::uniform(const Shape& grid, std::uint64_t seed, Element element, const Shape& tensor,
                     Location at) {
  const Call call("uniform", {}, at, graph_);
  return noise(call, clock_of(call, graph_), {grid, tensor, element}, seed, Distribution::Uniform);
}

Field Graph::normal(const Shape& grid, std::uint64_t seed, Element element, const Shape& tensor,
                    Location at) {
  const Call call("normal", {}, at, graph_);
  return noise(call, clock_of(call, graph_), {grid, tensor, element}, seed, Distribution::Normal);
}

Field random(const Field& x, int bits, Location at) {
  const Call call("random", {x}, at);
  call.expect(!is_complex(x.element()) && !is_integer(x.element()), "a field of real floats or of colour");
  call.expect(bits >= 1 && bits <= 24, "1 to 24 bits", fmt::format("{} bits", bits));
  Graph graph = ir::Access::owner(x);
  // Each use has a stream of its own, far from the seeds that people type.
  const std::uint64_t seed = ~std::uint64_t{ir::Access::graph(x)->size()};
  const Field levels = floor(graph.uniform(x.grid(), seed, Element::Float32, x.tensor()) * (1 << bits));
  return cast(converted(levels, real_valued(x.element())) / ((1 << bits) - 1), x.element());
}

}  // namespace pinion
