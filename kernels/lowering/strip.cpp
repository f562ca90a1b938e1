#include <map>

#include "lowering/lower.hpp"
#include "lowering/printer.hpp"
#include "lowering/rings.hpp"

namespace pinion::kernels {
namespace {

using ir::Op;
using ir::Value;

constexpr std::int64_t cache_line_bytes = 64;

/// One work-item streams down a strip of columns. For each row that it loads, every time level computes one
/// row from the rings of the level before, so a number crosses memory once in `steps` steps.
class StripLowering {
 public:
  StripLowering(Source& source, const Kernel& kernel)
      : source_(source),
        kernel_(kernel),
        body_(kernel.body),
        schedule_(kernel.schedule),
        stencil_(kernel),
        rings_(stencil_),
        shape_(strip_shape(stencil_, schedule_)),
        lanes_(schedule_.lanes),
        printer_(source, kernel, ir::whole_axes(kernel.domain)) {}

  Geometry run() {
    if (schedule_.exceeds_cache) define_prefetch(source_);
    declare_rings();
    locate();
    advance_uniform_states();
    const auto each_row = source_.block("for (int r = 0; r < height + steps * {}; ++r)",
                                        rings_.step_lag() - stencil_.reach[0].after);
    load_row();
    {
      const auto each_level = source_.block("for (int step = 0; step < steps; ++step)");
      if (schedule_.exceeds_cache) prefetch_share();
      for (const Rings::Phase& phase : rings_.phases) compute_row(phase);
    }
    store_row();
    return {shape_.count(kernel_.domain), 1, rings_.local_bytes(schedule_)};
  }

 private:
  using Codes = std::map<Value, Code>;

  Form vector_form() const { return varying(lanes_); }
  Code column() const { return ramp("column", lanes_, lanes_); }

  template <class Visit>
  void each_plane(Visit visit) const {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      if (!kernel_.stores[k].uniform) visit(k, kernel_.stores[k]);
    }
  }

  void declare_rings() {
    for (const auto& [type, rows] : rings_.rows_per_level) {
      source_.line("local {} rings_{}[{}];", type_name(type, lanes_), type_name(type),
                   rings_.size(type, schedule_) / lanes_);
    }
    // Cells at the rim compute with whatever is there, and stray denormals would slow them.
    for (const auto& [type, rows] : rings_.rows_per_level) {
      source_.line("for (int k = 0; k < {}; ++k) rings_{}[k] = 0;", rings_.size(type, schedule_) / lanes_,
                   type_name(type));
    }
  }

  void locate() {
    const std::int64_t across = shape_.count_along(kernel_.domain, 1);
    source_.line("const idx group = get_group_id(0), first_row = group / {} * {};", across, shape_.useful[0]);
    source_.line("const idx left = group % {} * {} - {};", across, shape_.useful[1], shape_.halo_before[1]);
    source_.line("const idx top = first_row - steps * {};", stencil_.reach[0].before);
    source_.line("const int height = min((idx){}, (idx){} - first_row) + steps * {};", shape_.useful[0],
                 kernel_.domain[0], stencil_.reach[0].span());
  }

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

  /// Defines a pointer to the row `row + down` of a ring.
  std::string ring_row(std::size_t number, const std::string& level, const std::string& row,
                       std::int64_t down = 0) {
    const Rings::Ring& ring = rings_.rings[number];
    const std::string name = source_.fresh_name();
    source_.line(
        "local {0}* const {1} = (local {0}*)rings_{0} + {2} + (({3}) * {4} + {5} + (uint)({6} + {7}) % {8}) "
        "* {9};",
        type_name(ring.type), name, rings_.margin(schedule_), level, rings_.rows_per_level.at(ring.type),
        ring.first_row, row, modulo(down, ring.depth), ring.depth, rings_.row_stride(schedule_));
    return name;
  }

  Code wrapped(const Code& position, std::size_t axis) {
    const ir::Range range{-shape_.halo_before[axis], kernel_.domain[axis] + shape_.whole[axis]};
    return printer_.fold(position, range, kernel_.domain[axis], Border::Cyclic);
  }

  /// Runs `inner` on the row's vectors that lie within `columns`, unless `condition` fails, and `outer` on
  /// the rest.
  template <class Inner, class Outer>
  void split_row(const std::string& condition, ir::Range columns, Inner inner, Outer outer) {
    const std::int64_t width = shape_.whole[1];
    source_.line("const int begin = clamp((idx){} - left, (idx)0, (idx){});", round_up(columns.low, lanes_),
                 width);
    source_.line("const int end = {} ? clamp((idx){} - left, (idx)begin, (idx){}) : begin;", condition,
                 (columns.high + 1) / lanes_ * lanes_, width);
    {
      const auto loop = source_.block("for (int x = begin; x < end; x += {})", lanes_);
      source_.line("const idx column = left + x;");
      inner();
    }
    const auto loop = source_.block(
        "for (int x = begin ? 0 : end; x < {0}; x = x + {1} == begin ? end : x + {1})", width, lanes_);
    source_.line("const idx column = left + x;");
    outer();
  }

  void keep(const std::string& row, const Code& code, ir::Scalar type) {
    source_.line("{} = {};", local_text(type, lanes_, row + " + x", true), printer_.widened(code, type));
  }

  void load_row() {
    const auto in_range = source_.block("if (r < height)");
    const Code y = wrapped(printer_.offset({"top"}, "r"), 0);
    std::map<std::size_t, std::string> rows;
    each_plane([&](std::size_t k, const Store&) { rows[k] = ring_row(k, "0", "r"); });
    const auto copy = [&](const Code& x) {
      each_plane([&](std::size_t k, const Store& store) {
        const Register& input = kernel_.inputs[store.source];
        const std::int64_t pitch = kernel_.domain[0] == 1 ? 0 : input.pitch();
        const Code offset = printer_.affine({y, x}, {pitch, 1, kernel_.plane_offset(store)});
        keep(rows[k], printer_.load(store.source, offset), kernel_.type_of(store));
      });
    };
    split_row(
        "true", {0, kernel_.domain[1] - 1}, [&] { copy(column()); }, [&] { copy(wrapped(column(), 1)); });
  }

  /// Each time level asks for its share of the rows that memory is about to see, so that they travel
  /// meanwhile.
  void prefetch_share() {
    const auto scope = source_.block("");
    const std::int64_t line = cache_line_bytes / 4;
    source_.line("const int share = ({} + steps - 1) / steps * {};", divide_up(shape_.whole[1], line), line);
    source_.line(
        "const idx from = max(left + step * share, (idx)0), to = min(left + (step + 1) * share, (idx){});",
        kernel_.domain[1]);
    const auto row = [&](const std::string& text) {
      return source_.define("idx", fmt::format("clamp({}, (idx)0, (idx){})", text, kernel_.domain[0] - 1));
    };
    const std::string loaded = row("top + r + 1");
    const std::string stored = row(fmt::format("top + r - steps * {}", rings_.step_lag()));
    each_plane([&](std::size_t, const Store& store) {
      const Register& reg = kernel_.outputs[store.output];
      const auto each_line =
          source_.block("for (idx x = from; x < to; x += {})", cache_line_bytes / size_of(reg.element));
      source_.line("PREFETCH(in{} + ({} + {} * {} + x));", store.source, kernel_.plane_offset(store), loaded,
                   reg.pitch());
      source_.line("PREFETCH(out{} + ({} + {} * {} + x));", store.output, kernel_.plane_offset(store), stored,
                   reg.pitch());
    });
  }

  void compute_row(const Rings::Phase& phase) {
    const bool is_last = &phase == &rings_.phases.back();
    if (!is_last && phase.kept.empty()) return;
    const auto scope = source_.block("");
    source_.line("const int m = r - step * {} - {};", rings_.step_lag(), phase.lag);
    const auto needed =
        source_.block("if (m >= {0} * {1} && m < height - {0} * {2})", is_last ? "(step + 1)" : "step",
                      stencil_.reach[0].before, stencil_.reach[0].after);
    std::map<std::pair<std::size_t, std::int64_t>, std::string> rows;
    std::map<Value, std::string> reads;
    for (const auto& [value, ring] : phase.fetched) {
      const std::vector<std::int64_t> away =
          stencil_.is_trade(value) ? body_[value].data : std::vector<std::int64_t>(2);
      std::string& row = rows[{ring, away[0]}];
      if (row.empty()) row = ring_row(ring, "step", "m", away[0]);
      reads[value] = local_text(body_[value].type, lanes_, fmt::format("{} + x + {}", row, away[1]),
                                away[1] % lanes_ == 0);
    }
    std::vector<std::pair<Value, std::string>> writes;
    for (const auto& [value, ring] : phase.kept) writes.emplace_back(value, ring_row(ring, "step", "m"));
    if (is_last) {
      each_plane([&](std::size_t k, const Store&) {
        writes.emplace_back(body_.results[k], ring_row(k, "step + 1", "m"));
      });
    }

    const Code y = stencil_.uses_position ? wrapped(printer_.offset({"top"}, "m"), 0) : Code{};
    const auto compute = [&](Printer& printer, const Code& x) {
      Codes codes = steady_;
      for (const Value value : phase.values) {
        if (reads.contains(value)) {
          codes[value] = {source_.define(type_name(body_[value].type, lanes_), reads.at(value)),
                          vector_form()};
        } else if (body_[value].op == Op::Axis) {
          codes[value] = body_[value].data[0] == 0 ? y : x;
        } else {
          print(printer, codes, value);
        }
      }
      for (const auto& [value, row] : writes) keep(row, codes.at(value), body_[value].type);
    };
    const auto anywhere = [&] { compute(printer_, stencil_.uses_position ? wrapped(column(), 1) : Code{}); };
    if (stencil_.uses_position && stencil_.interior) {
      const std::vector<ir::Range>& box = *stencil_.interior;
      Printer printer(source_, kernel_, box);
      split_row(
          fmt::format("{0} >= {1} && {0} <= {2}", y.text, box[0].low, box[0].high), box[1],
          [&] { compute(printer, column()); }, anywhere);
      return;
    }
    const auto loop = source_.block("for (int x = 0; x < {}; x += {})", shape_.whole[1], lanes_);
    source_.line("const idx column = left + x;");
    anywhere();
  }

  void store_row() {
    source_.line("const int m = r - steps * {};", rings_.step_lag());
    const auto finished = source_.block("if (m >= steps * {})", stencil_.reach[0].before);
    const std::int64_t columns = kernel_.domain[1];
    const std::int64_t first = shape_.halo_before[1];
    source_.line("const int end = min((idx){}, (idx){} - left);", first + shape_.useful[1],
                 columns / lanes_ * lanes_);
    each_plane([&](std::size_t k, const Store& store) {
      const Register& output = kernel_.outputs[store.output];
      const ir::Scalar type = kernel_.type_of(store);
      const std::string row = ring_row(k, "steps", "m");
      const std::string start = source_.define(
          "idx", fmt::format("{} + (top + m) * {} + left", kernel_.plane_offset(store), output.pitch()));
      const std::string pointer = fmt::format("out{} + ({} + x)", store.output, start);
      source_.line("for (int x = {}; x < end; x += {}) {}", first, lanes_,
                   write_text(output.element, lanes_, pointer, output.rows_align_to(lanes_),
                              local_text(type, lanes_, row + " + x", true)));
      if (columns % lanes_ == 0) return;
      source_.line("for (int x = end; x < {} && left + x < {}; ++x) {}", first + shape_.useful[1], columns,
                   write_text(output.element, 1, pointer, true, row + "[x]"));
    });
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
  Codes steady_;
};

}  // namespace

Geometry lower_strip(Source& source, const Kernel& kernel) { return StripLowering(source, kernel).run(); }

}  // namespace pinion::kernels
