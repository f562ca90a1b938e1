// Indices. Where the lanes of one keep a fixed pattern, only lane 0 is computed, and loads need no gather.

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "lowering/printer.hpp"

namespace pinion::kernels {
namespace {

using ir::Scalar;

/// What is known of residues is kept within this, so that products of it do not overflow.
constexpr std::int64_t most_modulus = std::int64_t{1} << 30;

void add_congruence(Code& sum, const Code& term, std::int64_t coefficient) {
  const bool fits = std::max({std::abs(coefficient), term.modulus, std::abs(term.residue)}) <= most_modulus;
  sum.modulus = std::gcd(sum.modulus, fits ? coefficient * term.modulus : coefficient);
  if (fits) sum.residue += coefficient * term.residue;
  if (sum.modulus != 0) sum.residue = modulo(sum.residue, sum.modulus);
}

Code lane_zero(Code index) {
  index.form = Form::Uniform;
  index.offsets.clear();
  return index;
}

/// `first`, with each lane at `offset(lane's old offset)` from it.
template <class Offset>
Code with_pattern(Code first, const Code& old, Offset offset) {
  for (const std::int64_t distance : old.offsets) first.offsets.push_back(offset(distance) - offset(0));
  if (std::ranges::count(first.offsets, 0) == std::ssize(first.offsets)) return lane_zero(std::move(first));
  first.form = Form::Pattern;
  return first;
}

Code with_same_pattern(Code first, const Code& old) {
  return with_pattern(std::move(first), old, std::identity());
}

/// Whether no multiple of `period` can lie between two lanes.
bool stays_in_period(const Code& index, std::int64_t period) {
  const std::int64_t block = std::gcd(index.modulus, period);
  const auto [low, high] = std::ranges::minmax(index.offsets);
  return ir::Range{modulo(index.residue, block) + low, modulo(index.residue, block) + high}.within(block);
}

std::int64_t span_of(const Code& index) {
  const auto [low, high] = std::ranges::minmax(index.offsets);
  return high - low + 1;
}

/// Whether all lanes of the pattern `index` lie in [0, extent).
std::string all_inside(const Code& index, std::int64_t extent) {
  const auto [low, high] = std::ranges::minmax(index.offsets);
  return fmt::format("({0} >= {1} && {0} < {2})", index.text, -low, extent - high);
}

Code expecting(Code vector, const Code& usual, const std::string& when, const Code& operand) {
  vector.usually = std::make_shared<const Code>(usual);
  vector.when = operand.usually ? fmt::format("{} && {}", operand.when, when) : when;
  return vector;
}

}  // namespace

std::string Printer::widened(const Code& code, Scalar type) const {
  if (lanes_ == 1 || code.form == Form::Vector) return code.text;
  const std::string vector = type_name(type, lanes_);
  if (code.form == Form::Uniform) return fmt::format("({})({})", vector, code.text);
  return fmt::format("((idx){} + ({})({}))", code.text, vector, fmt::join(code.offsets, ", "));
}

Code Printer::affine(const std::vector<Code>& terms, const std::vector<std::int64_t>& data) {
  Code sum{fmt::format("((idx){})", data.back()), Form::Uniform, {}, 0, data.back()};
  if (terms.empty()) return sum;
  for (const Code& term : terms) sum.form = std::max(sum.form, term.form);
  if (sum.form == Form::Pattern) sum.offsets.resize(lanes_);
  std::vector<std::string> parts;
  std::vector<std::string> conditions;
  std::vector<Code> usual_terms;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    const Code& term = terms[k];
    const std::string text = sum.form == Form::Vector ? widened(term, Scalar::Index) : "(" + term.text + ")";
    parts.push_back(data[k] == 1 ? text : fmt::format("{} * (idx){}", text, data[k]));
    add_congruence(sum, term, data[k]);
    for (std::size_t lane = 0; lane < std::min(term.offsets.size(), sum.offsets.size()); ++lane)
      sum.offsets[lane] += data[k] * term.offsets[lane];
    if (term.usually) conditions.push_back(term.when);
    usual_terms.push_back(term.usually ? *term.usually : term);
  }
  if (data.back() != 0) parts.push_back(sum.text);
  sum.text = define(Scalar::Index, sum.form, fmt::to_string(fmt::join(parts, " + "))).text;
  if (sum.form != Form::Vector) return with_same_pattern(lane_zero(sum), sum);
  Code vector{sum.text, Form::Vector};
  if (std::ranges::count(usual_terms, Form::Vector, &Code::form) > 0) return vector;
  return expecting(vector, affine(usual_terms, data),
                   source_.define("bool", fmt::to_string(fmt::join(conditions, " && "))), {});
}

Code Printer::quotient(const Code& index, ir::Range range, std::int64_t divisor) {
  const auto divided = [&](const Code& x) {
    const Form form = joint_form({x});
    const std::string at = form == Form::Uniform ? x.text : widened(x, Scalar::Index);
    const std::string lowered = fmt::format("({0} < (idx)0 ? {0} - (idx){1} : {0})", at, divisor - 1);
    return define(Scalar::Index, form, fmt::format("{} / (idx){}", range.low < 0 ? lowered : at, divisor));
  };
  if (index.form != Form::Vector && index.modulus % divisor == 0) {
    Code first = divided(lane_zero(index));
    first.modulus = index.modulus / divisor;
    first.residue = divide_down(index.residue, divisor);
    return with_pattern(first, index,
                        [&](std::int64_t by) { return divide_down(index.residue + by, divisor); });
  }
  if (index.form == Form::Pattern && stays_in_period(index, divisor)) return divided(lane_zero(index));
  if (runs_ == Runs::Broken || index.form != Form::Pattern || 4 * span_of(index) > divisor)
    return divided(index);
  return expecting(divided(index), divided(lane_zero(index)),
                   fold_together(index, range, divisor, Border::Cyclic).second, index);
}

Code Printer::to_index(const Code& number, ir::Range range) {
  const auto bounded = [&](ir::Op op, const Code& x, std::int64_t end) {
    return arithmetic(op, Scalar::Int32, Scalar::Int32, {x, {literal_text(Scalar::Int32, end)}});
  };
  const Code clamped = bounded(ir::Op::Min, bounded(ir::Op::Max, number, range.low), range.high);
  return define(
      Scalar::Index, number.form,
      number.form == Form::Vector ? fmt::format("convert_idx{}({})", lanes_, clamped.text) : clamped.text);
}

std::pair<Code, std::string> Printer::fold_together(const Code& index, ir::Range range, std::int64_t extent,
                                                    Border border) {
  if (border == Border::Cyclic) {
    const Code moved = with_same_pattern(fold(lane_zero(index), range, extent, border), index);
    return {moved, all_inside(moved, extent)};
  }
  // Beyond the edge anything may be read under Zero, so such lanes stay together as well, at a safe place.
  const auto [low, high] = std::ranges::minmax(index.offsets);
  Code moved = index;
  moved.modulus = std::gcd(index.modulus, std::int64_t{lanes_});
  moved.residue = modulo(index.residue, moved.modulus);
  const std::int64_t safe = round_up(-low, moved.modulus) + moved.residue;
  const std::string is_inside = all_inside(index, extent);
  if (border != Border::Zero || safe + high >= extent) return {index, is_inside};
  moved.text = source_.define("idx", fmt::format("{} ? {} : {}", is_inside, index.text, safe));
  return {moved, fmt::format("({0} || {1} < {2} || {1} >= {3})", is_inside, index.text, -high, extent - low)};
}

Code Printer::fold(const Code& index, ir::Range range, std::int64_t extent, Border border) {
  if (range.within(extent)) return index;
  if (extent == 1) return affine({}, {0});
  if (border == Border::Cyclic && index.form != Form::Vector && index.modulus % extent == 0) {
    return with_pattern(affine({}, {modulo(index.residue, extent)}), index,
                        [&](std::int64_t by) { return modulo(index.residue + by, extent); });
  }
  if (border == Border::Cyclic && index.form == Form::Pattern && stays_in_period(index, extent))
    return fold_together(index, range, extent, border).first;
  Code folded = fold_each(index, range, extent, border);
  if (border == Border::Cyclic && index.form == Form::Uniform) {
    folded.modulus = std::gcd(index.modulus, extent);
    folded.residue = modulo(index.residue, folded.modulus);
  }
  const Code& usual = index.usually ? *index.usually : index;
  if (runs_ == Runs::Broken || usual.form != Form::Pattern || 2 * span_of(usual) > extent) return folded;
  const auto [together, when] = fold_together(usual, range, extent, border);
  return expecting(folded, together, when, index);
}

Code Printer::fold_each(const Code& index, ir::Range range, std::int64_t extent, Border border) {
  if (border == Border::Zero) border = Border::Clamp;
  const Form form = joint_form({index});
  const auto number = [&](std::int64_t value) {
    return fmt::format("({})({})", type_name(Scalar::Index, lanes_of(form)), value);
  };
  std::string at =
      form == Form::Uniform ? index.text : define(Scalar::Index, form, widened(index, Scalar::Index)).text;
  const auto replace = [&](const std::string& when, const std::string& by) {
    at = define(Scalar::Index, form, fmt::format("{} ? {} : {}", when, by, at)).text;
  };
  const auto below_zero = [&] { return fmt::format("{} < {}", at, number(0)); };
  const auto beyond = [&](std::int64_t end) { return fmt::format("{} >= {}", at, number(end)); };

  const std::int64_t period = border == Border::Cyclic ? extent : 2 * (extent - 1);
  if (border == Border::Mirror && range.low < 0) {
    replace(below_zero(), "-" + at);
    range = {0, std::max(-range.low, range.high)};
  }
  if (border != Border::Clamp && (range.low < -period || range.high >= 2 * period)) {
    at = define(Scalar::Index, form, fmt::format("{} % {}", at, number(period))).text;
    range = {range.low < 0 ? 1 - period : 0, period - 1};
  }
  if (border == Border::Clamp) {
    if (range.low < 0) replace(below_zero(), number(0));
    if (range.high >= extent) replace(beyond(extent), number(extent - 1));
    return {at, form};
  }
  if (range.low < 0) replace(below_zero(), fmt::format("{} + {}", at, number(period)));
  if (range.high >= period) replace(beyond(period), fmt::format("{} - {}", at, number(period)));
  if (border == Border::Mirror && range.high >= extent) {
    replace(beyond(extent), fmt::format("{} - {}", number(period), at));
  }
  return {at, form};
}

Code Printer::inside(const Code& index, ir::Range range, std::int64_t extent) {
  if (range.within(extent) || range.outside(extent)) return {range.within(extent) ? "true" : "false"};
  const Form form = joint_form({index});
  const std::string at = form == Form::Uniform ? index.text : widened(index, Scalar::Index);
  std::vector<std::string> tests;
  if (range.low < 0) tests.push_back(fmt::format("({} >= (idx)0)", at));
  if (range.high >= extent) tests.push_back(fmt::format("({} < (idx){})", at, extent));
  return define(Scalar::Bool, form, as_bool(fmt::to_string(fmt::join(tests, " & ")), lanes_of(form)));
}

}  // namespace pinion::kernels
