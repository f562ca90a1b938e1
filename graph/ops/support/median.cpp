#include <algorithm>
#include <bit>
#include <limits>

#include "ir/limits.hpp"
#include "ops/support/fold.hpp"

namespace pinion::ops {
namespace {

constexpr std::int64_t most_sorted_terms = 81;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// Batcher's merge exchange. What the middle does not need is dropped with the rest of the dead code.
void sort(std::vector<Term>& terms) {
  const std::size_t count = terms.size();
  const std::size_t top = std::bit_ceil(count) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    for (std::size_t q = top, r = 0, distance = p; distance > 0; distance = q - p, q /= 2, r = p) {
      for (std::size_t k = 0; k + distance < count; ++k) {
        if ((k & p) != r) continue;
        const Term low = least(terms[k], terms[k + distance]);
        terms[k + distance] = greatest(terms[k], terms[k + distance]);
        terms[k] = low;
      }
    }
  }
}

/// A small tensor's networks are all written out, and a driver's time grows faster than their length.
bool suits_network(const Terms& terms) {
  const std::int64_t count = terms.extents.count();
  const std::int64_t planes = ir::is_small_tensor(terms.result) ? terms.result.tensor.count() : 1;
  return count <= 9 || (count <= most_sorted_terms && count * planes <= 2 * most_sorted_terms);
}

Term midway(const Term& a, const Term& b) { return pick(equal(a, b), a, a * 0.5 + b * 0.5); }

/// Int32 words that sort as `x` does, the most significant first. Those of NaN are arbitrary.
std::vector<Term> key_of(const Term& x) {
  if (x.type() == Scalar::Int32) return {x};
  const Term high = x.apply(Op::HighBits);
  const Term sign = high >> 31;
  std::vector<Term> words = {high ^ (sign & INT32_MAX)};
  if (x.type() == Scalar::Float64) words.push_back(x.apply(Op::LowBits) ^ sign ^ INT32_MIN);
  return words;
}

/// The Int32 term that has `rank` others before it. Each pass counts the terms below some thresholds, and
/// narrows the bounds to one of the gaps. The bounds are data, so all passes share their kernels.
Field ranked(const Call& call, const Terms& terms, const TermAt& key, std::int64_t rank) {
  const Shape& grid = terms.result.grid;
  const Shape& tensor = terms.result.tensor;
  // As many thresholds as stay in registers.
  const int narrow_bits = tensor.count() <= 10 ? 2 : 1;
  const int bits = terms.spacing >= Spacing::Contiguous && tensor.count() <= 2 ? 4 : narrow_bits;
  const int thresholds = (1 << bits) - 1;
  const FieldType pair{grid, concatenate(tensor, {2}), Element::Int32};
  Field bounds = call.compute(pair, [](Point& point) {
    return pick(point.is_inside(point.all.back(), 1), point.integer(INT32_MIN), INT32_MAX);
  });
  const auto low_and_gap = [&](Point& point, Values at) {
    at.back() = point.index(0);
    const Term low = point.element(bounds, at);
    at.back() = point.index(1);
    return std::pair(low, shifted_down(point.element(bounds, at) - low, bits) + 1);
  };
  for (int pass = 0; pass < 32 / bits; ++pass) {
    const Terms tests{
        {grid, concatenate(tensor, {thresholds}), Element::Int32}, terms.extents, terms.spacing};
    const Field counts = fold(call, Op::Add, tests, [&](Point& point, const Values& at, const Values& k) {
      const auto [low, gap] = low_and_gap(point, at);
      return count_of(key(point, part(at, 0, at.size() - 1), k) <
                      low + gap * (point.number_of(at.back()) + 1));
    });
    bounds = call.compute(pair, [&](Point& point) {
      auto [low, gap] = low_and_gap(point, point.all);
      Values at = point.all;
      for (int threshold = 0; threshold < thresholds; ++threshold) {
        at.back() = point.index(threshold);
        low = low + pick(point.element(counts, at) <= rank, gap, 0);
      }
      return pick(point.is_inside(point.all.back(), 1), low, low + gap - 1);
    });
  }
  return call.compute({grid, tensor, Element::Int32}, [&](Point& point) {
    return point.element(bounds, joined(point.all, {point.index(0)}));
  });
}

/// The term that has `rank` others before it, or NaN if any is.
Field term_of_rank(const Call& call, const Terms& terms, const TermAt& term, std::int64_t rank) {
  Field high = ranked(
      call, terms,
      [&](Point& point, const Values& at, const Values& k) { return key_of(term(point, at, k))[0]; }, rank);
  if (terms.result.element == Element::Int32) return high;
  const auto low_word = [&](Point& point, const Values& at, const Values& k) {
    const std::vector<Term> words = key_of(term(point, at, k));
    const Term wanted = point.element(high, at);
    return pick(words[0] < wanted, INT32_MIN, pick(wanted < words[0], INT32_MAX, words.back()));
  };
  const bool is_wide = terms.result.element == Element::Float64;
  const Field low = is_wide ? ranked(call, terms, low_word, rank) : high;
  return fold(call, Op::Min, terms, [&](Point& point, const Values& at, const Values& k) {
    const Term x = term(point, at, k);
    const Term unless_low = is_wide ? pick(low_word(point, at, k) < point.element(low, at), infinity, x) : x;
    return pick(unequal(x, x), x, pick(key_of(x)[0] < point.element(high, at), infinity, unless_low));
  });
}

}  // namespace

Field median_of(const Call& call, const Terms& terms, const TermAt& term) {
  const std::int64_t count = terms.extents.count();
  call.expect(count <= INT32_MAX, "fewer than 2^31 numbers for each median");
  const FieldType mean_type = terms.of(floating(terms.result.element)).result;
  if (suits_network(terms)) {
    return call.compute(count % 2 == 0 ? mean_type : terms.result, [&](Point& point) {
      std::vector<Term> sorted;
      for (std::int64_t k = 0; k < count; ++k)
        sorted.push_back(term(point, point.all, point.indices(terms.extents, k)));
      sort(sorted);
      if (count % 2 != 0) return sorted[count / 2];
      const Scalar type = point.number(0).type();
      return midway(sorted[count / 2 - 1].as(type), sorted[count / 2].as(type));
    });
  }
  Field lower = term_of_rank(call, terms, term, (count - 1) / 2);
  if (count % 2 != 0) return lower;
  const Field up_to =
      fold(call, Op::Add, terms.of(Element::Int32), [&](Point& point, const Values& at, const Values& k) {
        return count_of(term(point, at, k) <= point.element(lower, at));
      });
  const Field next = fold(call, Op::Min, terms, [&](Point& point, const Values& at, const Values& k) {
    const Term x = term(point, at, k);
    return pick(x <= point.element(lower, at), infinity, x);
  });
  return call.compute(mean_type, [&](Point& point) {
    const Term low = point.read(lower);
    return midway(low, pick(point.element(up_to, point.all) <= count / 2, point.read(next), low));
  });
}

}  // namespace pinion::ops
