#include <map>

#include "lowering/lower.hpp"
#include "lowering/strip_rows.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Value;

/// One work-item streams through the layers of a strip. For each layer that it loads, every time level
/// computes one from the rings of the level before, so a number crosses memory once in `steps` steps.
class StripLowering {
 public:
  StripLowering(Source& source, const Kernel& kernel)
      : source_(source),
        kernel_(kernel),
        body_(kernel.body),
        schedule_(kernel.schedule),
        stencil_(kernel),
        rings_(stencil_),
        shape_(stencil_, schedule_),
        lanes_(schedule_.lanes),
        printer_(source, kernel, ir::whole_axes(kernel.domain)),
        rows_(source, printer_, stencil_, rings_, shape_) {}

  Geometry run() {
    if (schedule_.exceeds_cache) define_prefetch(source_);
    advance_uniform_states();
    const auto each_layer = source_.block("for (int r = 0; r < depth + steps * {}; ++r)",
                                          rings_.step_lag() - stencil_.reach[0].after);
    rows_.load_layer();
    {
      const auto each_level = source_.block("for (int step = 0; step < steps; ++step)");
      for (const Lags::Phase& phase : rings_.lags.phases) compute_layer(phase);
    }
    rows_.store_layer();
    return {shape_.count(kernel_.domain), 1, rows_.local_bytes()};
  }

 private:
  using Codes = std::map<Value, Code>;

  struct Write {
    Value value;
    std::size_t ring;
    std::string row;
  };

  /// Uniform states depend on nothing else that changes, so all their values are known before the first row.
  void advance_uniform_states() {
    std::vector<std::size_t> uniform;
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const Store& store = kernel_.stores[k];
      if (!store.uniform) continue;
      uniform.push_back(k);
      source_.line("{} state{}[{}];", type_name(kernel_.type_of(store)), k, schedule_.steps + 1);
      source_.line("state{}[0] = {};", k, read_uniform_state(kernel_, store));
    }
    for (Value value = 0; value < body_.code.size(); ++value) {
      if (stencil_.is_uniform(value) && stencil_.is_steady(value)) print(printer_, steady_, value);
    }
    if (uniform.empty()) return;
    {
      const auto each_step = source_.block("for (int step = 0; step < steps; ++step)");
      Codes codes = steady_;
      for (Value value = 0; value < body_.code.size(); ++value) {
        if (stencil_.is_uniform(value)) print(printer_, codes, value);
      }
      for (const std::size_t k : uniform)
        source_.line("state{}[step + 1] = {};", k, codes.at(body_.results[k]).text);
    }
    for (const std::size_t k : uniform) {
      source_.line("if (group == 0) {}",
                   write_uniform_state(kernel_, kernel_.stores[k], fmt::format("state{}[steps]", k)));
    }
  }

  void print(Printer& printer, Codes& codes, Value value) {
    if (codes.contains(value)) return;
    const ir::Instruction& instruction = body_[value];
    std::vector<Code> args;
    for (const Value arg : instruction.args) args.push_back(codes.at(arg));
    codes[value] = instruction.op == Op::Carried ? Code{fmt::format("state{}[step]", instruction.data[0])}
                                                 : printer.print(value, args);
  }

  /// The text of each vector that the phase takes from a ring.
  std::map<Value, std::string> reads_of(const Lags::Phase& phase) {
    std::map<std::pair<std::size_t, std::int64_t>, std::string> layers;
    std::map<Value, std::string> reads;
    for (const Value fetched : phase.fetched) {
      const auto [value, away] = rings_.lags.fetch(fetched);
      std::string& layer = layers[{rings_.ring_of(value), away[0]}];
      if (layer.empty()) layer = rows_.ring_layer(rings_.ring_of(value), "step", "m", away[0]);
      reads[fetched] = vector_at(body_[value].type, rows_.row_of(layer, away[1]), away[2]);
    }
    return reads;
  }

  std::string vector_at(ir::Scalar type, const std::string& row, std::int64_t columns) const {
    const auto read = [&](std::int64_t at) {
      return local_text(type, lanes_, fmt::format("{} + x + {}", row, at), at % lanes_ == 0);
    };
    const std::int64_t shift = modulo(columns, lanes_);
    if (shift == 0 || lanes_ * ir::size_of(type) != 64) return read(columns);
    // Such a vector would straddle two cache lines. One shuffle cuts it out of those that are aligned.
    std::vector<std::string> numbers(lanes_);
    for (int lane = 0; lane < lanes_; ++lane) {
      const auto within = static_cast<int>((shift + lane) % lanes_);
      numbers[lane] = lane_of("(" + read(columns + lane - within) + ")", within, lanes_);
    }
    return vector_of(type, numbers);
  }

  void compute_layer(const Lags::Phase& phase) {
    const bool is_last = &phase == &rings_.lags.phases.back();
    if (!is_last && phase.kept.empty()) return;
    const auto scope = source_.block("");
    source_.line("const int m = r - step * {} - {};", rings_.step_lag(), phase.lag);
    const char* steps_done = is_last ? "(step + 1)" : "step";
    const auto needed = source_.block("if (m >= {0} * {1} && m < depth - {0} * {2})", steps_done,
                                      stencil_.reach[0].before, stencil_.reach[0].after);
    const std::map<Value, std::string> reads = reads_of(phase);
    std::vector<Write> writes;
    for (const Value value : phase.kept) {
      const std::size_t ring = rings_.ring_of(value);
      writes.push_back({value, ring, rows_.row_of(rows_.ring_layer(ring, "step", "m"))});
    }
    for (const std::size_t k : phase.stores)
      writes.push_back({body_.results[k], k, rows_.row_of(rows_.ring_layer(k, "step + 1", "m"))});

    const Code z = stencil_.uses_position ? rows_.wrapped(0, "m") : Code{};
    Codes uniform = steady_;
    for (const Value value : phase.values) {
      if (stencil_.is_uniform(value)) print(printer_, uniform, value);
    }
    const auto each_row = rows_.each_row(fmt::format("steps - {}", steps_done));
    if (is_last && schedule_.exceeds_cache) rows_.prefetch_share();
    compute_row(phase, uniform, z, reads, writes);
    for (const Write& write : writes) rows_.close(write.ring, write.row);
  }

  void compute_row(const Lags::Phase& phase, const Codes& uniform, const Code& z,
                   const std::map<Value, std::string>& reads, const std::vector<Write>& writes) {
    const Code y = stencil_.uses_position ? rows_.wrapped(1) : Code{};
    const auto compute = [&](Printer& printer, const Code& x) {
      Codes codes = uniform;
      for (const Value value : phase.values) {
        if (reads.contains(value)) {
          codes[value] = {source_.define(type_name(body_[value].type, lanes_), reads.at(value)),
                          varying(lanes_)};
        } else if (body_[value].op == Op::Axis) {
          codes[value] = std::array{z, y, x}.at(body_[value].data[0]);
        } else {
          print(printer, codes, value);
        }
      }
      for (const Write& write : writes) rows_.keep(write.row, codes.at(write.value), body_[write.value].type);
    };
    const auto anywhere = [&] { compute(printer_, stencil_.uses_position ? rows_.wrapped(2) : Code{}); };
    if (stencil_.uses_position) {
      const std::vector<ir::Range> box = stencil_.interior.value_or(ir::whole_axes(kernel_.domain));
      Printer printer(source_, kernel_, box);
      rows_.split_row(
          fmt::format("{0} >= {1} && {0} <= {2} && {3} >= {4} && {3} <= {5}", z.text, box[0].low, box[0].high,
                      y.text, box[1].low, box[1].high),
          box[2], [&] { compute(printer, rows_.column()); }, anywhere);
      return;
    }
    const auto loop = source_.block("for (int x = 0; x < {}; x += {})", shape_.whole[2], lanes_);
    source_.line("const idx column = left + x;");
    anywhere();
  }

  Source& source_;
  const Kernel& kernel_;
  const ir::Expression& body_;
  const Schedule& schedule_;
  Stencil stencil_;
  Rings rings_;
  TileShape shape_;
  int lanes_;
  Printer printer_;
  StripRows rows_;
  Codes steady_;
};

}  // namespace

Geometry lower_strip(Source& source, const Kernel& kernel) { return StripLowering(source, kernel).run(); }

}  // namespace pinion::kernels
