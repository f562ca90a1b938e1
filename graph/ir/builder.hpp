#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/expression.hpp"
#include "ir/ranges.hpp"

namespace pinion::ir {

using Values = std::vector<Value>;

/// Writes an expression over some iteration axes. Equal instructions are shared, and only simplifications
/// that keep every bit are made.
class Builder {
 public:
  struct Summand {
    Value index;
    std::int64_t coefficient;
  };
  /// Gives the value of a load from `source` at some indices.
  using Loader = std::function<Value(std::uint32_t source, Scalar type, const Values& indices)>;

  explicit Builder(const Shape& extents) : axes_(whole_axes(extents)) {}

  Value literal(Scalar type, double number);
  Value axis(std::size_t number);
  /// `count` consecutive axes.
  Values axes(std::size_t first, std::size_t count);
  Value index(std::int64_t number) { return affine({}, number); }
  /// The indices of a row-major position in `shape`.
  Values indices(const Shape& shape, std::int64_t position);
  Value affine(const std::vector<Summand>& terms, std::int64_t offset);
  Value offset(Value index, std::int64_t by) { return affine({{index, 1}}, by); }
  Value fold(Value index, std::int64_t extent, Border border);
  Value quotient(Value index, std::int64_t divisor);
  Value remainder(Value index, std::int64_t divisor) { return fold(index, divisor, Border::Cyclic); }
  /// An Int32 as an index, clamped to `range`. A formula of positions becomes the index that it spells.
  Value to_index(Value number, Range range);
  /// The row-major position in `shape` that `at` names.
  Value position(const Shape& shape, const Values& at);
  /// The reverse, for a position within `shape`.
  Values indices_at(const Shape& shape, Value position);
  Value inside(Value index, std::int64_t extent);
  Value load(std::uint32_t source, Scalar type, Values indices);
  Value carried(std::size_t store, Scalar type);
  Value neighbour(Value value, std::vector<std::int64_t> distances);
  Value cast(Value value, Scalar type);
  /// Any other arithmetic. Only FromHighBits needs to be told the type of its result.
  Value apply(Op op, Values args, std::optional<Scalar> result_type = std::nullopt);
  /// `options[index]`, for an index in range.
  Value choose(Value index, const Values& options);

  /// Copies `expression` in, with `axes` for its axes and `loader` for its loads. Returns its results.
  /// `carried`, if given, stands for a stencil's states.
  Values splice(const Expression& expression, const Values& axes, const Loader& loader,
                const Values& carried = {});

  const Instruction& operator[](Value value) const { return written_.code[value]; }
  const Expression& written() const { return written_; }

  /// The instructions that `results` need.
  Expression finish(const Values& results) const;

 private:
  Value add(Instruction instruction);
  std::optional<Value> simplify(Op op, const Values& args);
  /// The index that an Int32 equals, if at most `budget` instructions show it.
  std::optional<Value> spelled_index(Value number, int& budget);
  /// `index` as divisor * first + second, where `first` takes the terms that divide evenly.
  std::pair<Value, Value> split_multiples(Value index, std::int64_t divisor);
  bool is_literal(Value value, double number) const { return literal_of((*this)[value]) == number; }

  std::vector<Range> axes_;
  Expression written_;
  std::vector<Range> ranges_;
  std::map<Instruction, Value> known_;
};

}  // namespace pinion::ir
