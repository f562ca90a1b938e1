#include "interpreter/evaluator.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/arithmetic.hpp"

namespace pinion::interpreter {
namespace {

using ir::Op;

/// Computes one Compute node from the arrays of its inputs.
class NodeEvaluator {
 public:
  NodeEvaluator(const ir::Node& node, const Arrays& arrays)
      : node_(node),
        type_(ir::scalar_of(node.type.element)),
        axes_(node.type.axes()),
        position_(node.extents().rank()),
        values_(node.body.code.size()),
        sources_(node.body.code.size()) {
    for (ir::Value value = 0; value < values_.size(); ++value) {
      if (node.body[value].op != Op::Load) continue;
      const Array& array = arrays.at(node.body[value].data[0]);
      sources_[value] = {array.bytes().data(), array.element(), array.type().axes().extents()};
    }
  }

  std::vector<double> run() {
    if (ir::has_order(node_.reduction, ir::Order::Scatter)) return scattered(*node_.reduction);
    const bool is_scan = ir::has_order(node_.reduction, ir::Order::Scan);
    std::vector<double> results(node_.type.count());
    for (std::int64_t flat = 0; flat < std::ssize(results); ++flat) {
      move_to(0, axes_, flat);
      results[flat] = node_.reduction && !is_scan ? total(*node_.reduction) : evaluate_body();
    }
    if (is_scan) accumulate(*node_.reduction, results);
    return results;
  }

 private:
  struct Source {
    const std::byte* memory = nullptr;
    Element element = Element::Float32;
    std::vector<std::int64_t> extents;
  };

  double apply(Op op, std::array<double, 3> x) const {
    return ir::evaluate(op, type_, type_, x[0], x[1], x[2]);
  }

  void move_to(std::size_t first_axis, const Shape& extents, std::int64_t flat) {
    for (std::size_t axis = extents.rank(); axis-- > 0; flat /= extents[axis]) {
      position_[first_axis + axis] = flat % extents[axis];
    }
  }

  double evaluate(ir::Value value) const {
    const auto& [op, type, args, data] = node_.body[value];
    const auto index = [&](ir::Value arg) { return static_cast<std::int64_t>(values_[arg]); };
    switch (op) {
      case Op::Literal: return std::bit_cast<double>(data[0]);
      case Op::Axis: return static_cast<double>(position_[data[0]]);
      case Op::Affine: {
        std::int64_t sum = data.back();
        for (std::size_t k = 0; k < args.size(); ++k) sum += data[k] * index(args[k]);
        return static_cast<double>(sum);
      }
      case Op::Fold:
        return static_cast<double>(ir::fold_index(index(args[0]), data[0], static_cast<Border>(data[1])));
      case Op::Quotient: return static_cast<double>(divide_down(index(args[0]), data[0]));
      case Op::ToIndex: return static_cast<double>(std::clamp(index(args[0]), data[0], data[1]));
      case Op::Inside: return index(args[0]) >= 0 && index(args[0]) < data[0] ? 1 : 0;
      case Op::Load: {
        std::int64_t flat = 0;
        for (std::size_t k = 0; k < args.size(); ++k)
          flat = flat * sources_[value].extents[k] + index(args[k]);
        return ir::read_number(sources_[value].element, sources_[value].memory, flat);
      }
      default: {
        std::array<double, 3> x{};
        for (std::size_t k = 0; k < args.size(); ++k) x[k] = values_[args[k]];
        return ir::evaluate(op, type, node_.body[args.back()].type, x[0], x[1], x[2]);
      }
    }
  }

  /// Returns the first result.
  double evaluate_body() {
    for (ir::Value value = 0; value < values_.size(); ++value) values_[value] = evaluate(value);
    return values_[node_.body.results[0]];
  }

  double total(const ir::Reduction& reduction) {
    const bool is_tree = reduction.order == ir::Order::Tree;
    double serial_total = ir::converted(type_, reduction.identity());
    std::vector<double> terms;
    for (std::int64_t flat = 0, count = reduction.extents.count(); flat < count; ++flat) {
      move_to(axes_.rank(), reduction.extents, flat);
      const double term = evaluate_body();
      if (is_tree) {
        terms.push_back(term);
      } else if (reduction.combine == Op::Fma) {
        serial_total = apply(Op::Fma, {term, values_[node_.body.results[1]], serial_total});
      } else {
        serial_total = apply(reduction.combine, {term, serial_total});
      }
    }
    if (!is_tree) return serial_total;
    terms = block_totals(reduction, terms, reduction.extents);
    while (terms.size() > 1) terms = block_totals(reduction, terms, {terms.size()});
    return terms[0];
  }

  std::vector<double> block_totals(const ir::Reduction& reduction, const std::vector<double>& terms,
                                   const Shape& extents) const {
    namespace tree = ir::tree;
    const std::int64_t row = extents.extents().back();
    const std::int64_t padded_row = tree::padded_row(extents);
    const std::int64_t count = tree::padded_count(extents);
    std::vector<double> totals;
    for (std::int64_t first = 0; first < count; first += tree::block) {
      std::vector<double> lanes(tree::lanes, ir::converted(type_, reduction.identity()));
      for (std::int64_t at = first; at < std::min(count, first + tree::block); ++at) {
        if (at % padded_row >= row) continue;
        double& lane = lanes[at % tree::lanes];
        lane = apply(reduction.combine, {terms[at / padded_row * row + at % padded_row], lane});
      }
      for (std::int64_t half = tree::lanes / 2; half > 0; half /= 2) {
        for (std::int64_t lane = 0; lane < half; ++lane) {
          lanes[lane] = apply(reduction.combine, {lanes[lane + half], lanes[lane]});
        }
      }
      totals.push_back(lanes[0]);
    }
    return totals;
  }

  /// Turns terms into their running sums.
  void accumulate(const ir::Reduction& scan, std::vector<double>& terms) const {
    const std::int64_t length = axes_[scan.axis];
    std::int64_t stride = 1;
    for (std::size_t axis = scan.axis + 1; axis < axes_.rank(); ++axis) stride *= axes_[axis];
    const auto arithmetic = [&](Op op, std::array<double, 3> x) { return apply(op, x); };
    for (std::int64_t line = 0; line < axes_.count() / length; ++line) {
      double total = 0;
      double excess = 0;
      double sum = 0;
      for (std::int64_t k = 0; k < length; ++k) {
        if (k % ir::scan::run == 0) ir::scan::add_run(std::exchange(sum, 0), total, excess, 0.0, arithmetic);
        if (k % scan.segment == 0) total = excess = 0;
        double& term = terms[(line / stride * length + k) * stride + line % stride];
        sum = apply(Op::Add, {sum, term});
        term = apply(Op::Add, {total, sum});
      }
    }
  }

  std::vector<double> scattered(const ir::Reduction& scatter) {
    std::vector<std::int64_t> totals(node_.type.grid[0]);
    for (std::int64_t flat = 0, count = scatter.extents.count(); flat < count; ++flat) {
      move_to(axes_.rank(), scatter.extents, flat);
      const auto target = static_cast<std::int64_t>(evaluate_body());
      const auto term = static_cast<std::int64_t>(values_[node_.body.results[1]]);
      if (target < 0 || target >= std::ssize(totals)) continue;
      totals[target] = scatter.combine == Op::Add ? totals[target] + term : std::max(totals[target], term);
    }
    std::vector<double> words;
    for (const std::int64_t total : totals) {
      for (std::int64_t word = 0; word < node_.type.tensor.count(); ++word)
        words.push_back(static_cast<std::int32_t>(total >> (32 * word)));
    }
    return words;
  }

  const ir::Node& node_;
  ir::Scalar type_;
  Shape axes_;
  std::vector<std::int64_t> position_;
  std::vector<double> values_;
  std::vector<Source> sources_;
};

}  // namespace

Array evaluate_compute(const ir::Node& node, const Arrays& arrays) {
  return array_of(node.type, NodeEvaluator(node, arrays).run());
}

Array array_of(const FieldType& type, const std::vector<double>& numbers) {
  return ir::make_array(type, [&](std::span<std::byte> bytes) {
    for (std::size_t k = 0; k < numbers.size(); ++k)
      ir::write_number(type.element, bytes.data(), k, numbers[k]);
  });
}

}  // namespace pinion::interpreter
