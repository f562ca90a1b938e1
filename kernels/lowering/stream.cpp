#include <fmt/ranges.h>

#include <algorithm>

#include "lowering/block.hpp"
#include "lowering/cells.hpp"
#include "lowering/lower.hpp"
#include "stencil/stream_layout.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Value;

std::string variable(const Cell& cell) {
  std::string name = fmt::format("held{}_{}_{}_{}", cell.value, cell.lag, cell.row, cell.column);
  std::ranges::replace(name, '-', 'm');
  return name;
}

/// A tile moves through the layers. For each that it loads, every phase of every step computes one
/// from those that the phases before it have left in registers.
class StreamLowering {
 public:
  StreamLowering(Source& source, const Kernel& kernel)
      : source_(source),
        schedule_(kernel.schedule),
        chain_(kernel, schedule_.steps),
        kernel_(chain_.kernel),
        body_(kernel_.body),
        layout_(chain_, schedule_),
        exchange_(body_, schedule_, layout_.wanted),
        shape_(chain_.stencil, schedule_),
        printer_(source, kernel_, ir::whole_axes(kernel.domain)),
        block_(source, printer_, kernel_, shape_),
        cells_(source, chain_.stencil, shape_, exchange_, variable),
        lags_{0, chain_.lags.phases.back().lag} {
    for (const StreamLayout::Queue& queue : layout_.queues)
      lags_ = {std::min(lags_.low, queue.newest.lag), std::max(lags_.high, queue.newest.lag)};
  }

  Geometry run() {
    advance_uniform_values();
    declare_queues();
    source_.line("const idx back = min(front + {}, (idx){});", shape_.useful[0], kernel_.domain[0]);
    // Whole turns need no second copy of the code for the rest.
    source_.line("#pragma unroll 1");
    const auto each_turn = source_.block("for (idx turn = front - {}; turn < back + {}; turn += {})", lead(),
                                         chain_.lags.phases.back().lag, schedule_.unrolled);
    ask_for_next_turn();
    source_.line("#pragma unroll");
    const auto each_layer = source_.block("for (int k = 0; k < {}; ++k)", schedule_.unrolled);
    source_.line("const idx newest = turn + k;");
    move_queues();
    const Cells::Codes uniform = cells_.codes;
    for (std::size_t phase = 0; phase < chain_.lags.phases.size(); ++phase) {
      if (phase == 0 || layout_.round_of[phase] != layout_.round_of[phase - 1])
        cells_.start_round(layout_.round_of[phase]);
      compute(chain_.lags.phases[phase]);
      store(chain_.lags.phases[phase]);
      cells_.codes = uniform;
    }
    return {shape_.count(kernel_.domain), schedule_.group_size(), exchange_.local_bytes(schedule_)};
  }

 private:
  std::string is_asked_for(std::size_t store) const {
    const std::optional<std::int64_t> steps = chain_.steps_for(store);
    return steps ? fmt::format("steps == {}", *steps) : "true";
  }

  void advance_uniform_values() {
    for (Value value = 0; value < body_.code.size(); ++value) {
      if (!chain_.stencil.is_uniform(value)) continue;
      if (body_[value].op == Op::Carried) {
        cells_.codes[{value}] = {source_.define(
            type_name(body_[value].type), read_uniform_state(kernel_, kernel_.stores[body_[value].data[0]]))};
      }
      cells_.compute(printer_, value, 0, 0);
    }
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      if (!kernel_.stores[k].uniform) continue;
      source_.line("if (get_global_id(0) == 0 && {}) {}", is_asked_for(k),
                   write_uniform_state(kernel_, kernel_.stores[k], cells_.at(body_.results[k], 0, 0).text));
    }
  }

  /// The layers that the loop takes before the first useful one.
  std::int64_t lead() const { return shape_.halo_before[0] - lags_.low + schedule_.unrolled; }

  /// Visits the cells of a queue's layer.
  template <class Visit>
  void each_lane(const StreamLayout::Queue& queue, std::int64_t age, Visit visit) const {
    const auto& [value, row, column, lag] = queue.newest;
    for (int lane = 0; lane < block_.lanes(); ++lane) visit(Cell{value, row, column + lane, lag + age});
  }

  void declare_queues() {
    for (const StreamLayout::Queue& queue : layout_.queues) {
      std::vector<std::string> names;
      for (std::int64_t age = 0; age < queue.depth; ++age) {
        each_lane(queue, age, [&](const Cell& cell) {
          // Unlike 0, this keeps divisions and roots on their fast paths until the first layers arrive.
          names.push_back(variable(cell) + " = 1");
          held_.insert(cell);
          if (age > 0 || !chain_.lags.is_given(cell.value)) return;
          names.push_back(fmt::format("asked_{0}[{1}] = {{{2}}}, arrived_{0}[{1}]", variable(cell),
                                      schedule_.unrolled,
                                      fmt::join(std::vector(schedule_.unrolled, 1), ", ")));
        });
      }
      source_.line("{} {};", type_name(body_[queue.newest.value].type), fmt::join(names, ", "));
    }
  }

  /// The position in the grid of the layer that is `lag` behind the variable `ahead`.
  Code layer(const char* ahead, std::int64_t lag) {
    const ir::Range range{-lead() - lags_.high,
                          kernel_.domain[0] + lags_.high - lags_.low + std::int64_t{2} * schedule_.unrolled};
    return printer_.fold(printer_.affine({{ahead}}, {1, -lag}), range, kernel_.domain[0],
                         kernel_.wraps(0) ? Border::Cyclic : Border::Clamp);
  }

  /// A GPU can wait only for all of a work-item's loads at once. So a turn first takes what the last one
  /// asked for, and then asks for all that the next one needs.
  void ask_for_next_turn() {
    std::vector<Block::Read> reads;
    std::map<std::int64_t, std::string> layers;
    for (int k = 0; k < schedule_.unrolled; ++k) {
      for (const StreamLayout::Queue& queue : layout_.queues) {
        const std::optional<Plane>& plane = chain_.stencil.plane_of(queue.newest.value);
        if (!plane) continue;
        const std::int64_t lag = queue.newest.lag - schedule_.unrolled - k;
        if (!layers.contains(lag)) layers[lag] = layer("turn", lag).text;
        Block::Read& read =
            reads.emplace_back(Block::Read{*plane, queue.newest.row, queue.newest.column, layers[lag]});
        each_lane(queue, 0, [&](const Cell& cell) {
          source_.line("arrived_{0}[{1}] = asked_{0}[{1}];", variable(cell), k);
          read.variables.push_back(fmt::format("asked_{}[{}]", variable(cell), k));
        });
      }
    }
    block_.load(reads);
  }

  void move_queues() {
    for (const StreamLayout::Queue& queue : layout_.queues) {
      for (std::int64_t age = queue.depth; age-- > 1;) {
        each_lane(queue, age, [&](const Cell& cell) {
          source_.line("{} = {};", variable(cell),
                       variable({cell.value, cell.row, cell.column, cell.lag - 1}));
        });
      }
      if (chain_.lags.is_given(queue.newest.value))
        each_lane(queue, 0, [&](const Cell& cell) { source_.line("{0} = arrived_{0}[k];", variable(cell)); });
    }
  }

  void compute(const Lags::Phase& phase) {
    const Code own_layer = layer("newest", phase.lag);
    block_.each_cell([&](int row, int column) {
      for (const Value value : phase.values) {
        const Cell cell = cells_.key(value, row, column);
        if (cells_.codes.contains(cell)) continue;
        if (phase.fetched.contains(value)) {
          const Cell from = layout_.source_of(phase, value, row, column);
          cells_.codes[cell] = {layout_.holds(from) ? variable(from) : cells_.receive(from)};
        } else if (body_[value].op == Op::Axis) {
          const auto axis = static_cast<std::size_t>(body_[value].data[0]);
          cells_.codes[cell] = axis == 0 ? own_layer : block_.position(axis, axis == 1 ? row : column);
        } else {
          cells_.compute(printer_, value, row, column);
        }
      }
      for (const Value value : phase.kept) {
        if (const Cell cell{value, row, column, phase.lag}; held_.contains(cell))
          source_.line("{} = {};", variable(cell), cells_.at(value, row, column).text);
      }
    });
  }

  void store(const Lags::Phase& phase) {
    std::map<std::string, std::vector<std::size_t>> by_condition;
    for (const std::size_t k : phase.stores) by_condition[is_asked_for(k)].push_back(k);
    for (const auto& [condition, stores] : by_condition) {
      const std::string at = source_.define("idx", fmt::format("newest - {}", phase.lag));
      const auto useful = source_.block("if ({0} && {1} >= front && {1} < back)", condition, at);
      block_.store(stores, at, [&](std::size_t k, int row, int column) {
        return cells_.at(body_.results[k], row, column).text;
      });
    }
  }

  Source& source_;
  const Schedule& schedule_;
  Chain chain_;
  const Kernel& kernel_;
  const ir::Expression& body_;
  StreamLayout layout_;
  Exchange exchange_;
  TileShape shape_;
  Printer printer_;
  Block block_;
  Cells cells_;
  ir::Range lags_;
  std::set<Cell> held_;
};

}  // namespace

Geometry lower_stream(Source& source, const Kernel& kernel) { return StreamLowering(source, kernel).run(); }

}  // namespace pinion::kernels
