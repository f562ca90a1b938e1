#include "lowering/strip_rows.hpp"

#include <map>

namespace pinion::kernels {
namespace {

constexpr std::int64_t cache_line_bytes = 64;

}  // namespace

StripRows::StripRows(Source& source, Printer& printer, const Stencil& stencil, const Rings& rings,
                     const TileShape& shape)
    : source_(source),
      printer_(printer),
      stencil_(stencil),
      kernel_(stencil.kernel),
      rings_(rings),
      shape_(shape),
      layout_(rings.layout(kernel_.schedule, shape)),
      lanes_(kernel_.schedule.lanes) {
  for (const auto& [type, size] : layout_.sizes)
    source.line("local {} rings_{}[{}];", type_name(type, lanes_), type_name(type), size / lanes_);
  // Cells at the rim compute with whatever is there, and stray denormals would slow them.
  for (const auto& [type, size] : layout_.sizes)
    source.line("for (int k = 0; k < {}; ++k) rings_{}[k] = 0;", size / lanes_, type_name(type));

  const Shape& domain = kernel_.domain;
  const std::int64_t down = shape.count_along(domain, 1);
  const std::int64_t across = shape.count_along(domain, 2);
  source.line("const idx group = get_group_id(0), first_layer = group / {} * {};", across * down,
              shape.useful[0]);
  source.line("const idx top = group / {} % {} * {} - {};", across, down, shape.useful[1],
              shape.halo_before[1]);
  source.line("const idx left = group % {} * {} - {};", across, shape.useful[2], shape.halo_before[2]);
  source.line("const idx front = first_layer - steps * {};", stencil.reach[0].before);
  source.line("const int depth = min((idx){}, (idx){} - first_layer) + steps * {};", shape.useful[0],
              domain[0], stencil.reach[0].span());
}

std::string StripRows::ring_layer(std::size_t number, const std::string& level, const std::string& layer,
                                  std::int64_t further) {
  const Rings::Ring& ring = rings_.rings[number];
  const auto [shared, per_level] = rings_.layers.at(ring.type);
  const std::string name = source_.fresh_name();
  source_.line(
      "local {0}* const {1} = (local {0}*)rings_{0} + {2} + (({3}) * {4} + {5} + (uint)({6} + {7}) % {8}) * "
      "{9};",
      type_name(ring.type), name, layout_.lead, level, ring.is_shared ? 0 : per_level,
      ring.first_layer + (ring.is_shared ? 0 : shared), layer, modulo(further, ring.depth), ring.depth,
      layout_.layer_stride);
  return name;
}

std::string StripRows::row_of(const std::string& layer, std::int64_t down) const {
  return fmt::format("({} + (j + {}) * {})", layer, down, layout_.row_stride);
}

Source::Block StripRows::each_row(const std::string& steps_left) {
  if (shape_.halos(1) == 0 && kernel_.domain[1] % shape_.useful[1] == 0)
    return source_.block("for (int j = 0; j < {}; ++j)", shape_.useful[1]);
  const Reach reach = shape_.halos(1) == 0 ? Reach{} : stencil_.reach[1];
  return source_.block(
      "for (int j = {0} - ({1}) * {2}, last = min((idx){3}, {4} - top) + ({1}) * {5}; j < last; ++j)",
      shape_.halo_before[1], steps_left, reach.before, shape_.halo_before[1] + shape_.useful[1],
      kernel_.domain[1], reach.after);
}

Code StripRows::wrapped(std::size_t axis, const std::string& layer) {
  const Code position = axis == 2   ? column()
                        : axis == 1 ? printer_.offset({"top"}, "j")
                                    : printer_.offset({"front"}, layer);
  const ir::Range range{-shape_.halo_before[axis], kernel_.domain[axis] + shape_.whole[axis]};
  return printer_.fold(position, range, kernel_.domain[axis], Border::Cyclic);
}

void StripRows::split_row(const std::string& condition, ir::Range columns, const std::function<void()>& inner,
                          const std::function<void()>& outer) {
  const std::int64_t width = shape_.whole[2];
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

void StripRows::keep(const std::string& row, const Code& code, ir::Scalar type) {
  source_.line("{} = {};", local_text(type, lanes_, row + " + x", true), printer_.widened(code, type));
}

void StripRows::close(std::size_t number, const std::string& row) {
  const Rings::Ring& ring = rings_.rings[number];
  if (!shape_.has_closed_rows || !ring.is_read_sideways) return;
  const auto vector = [&](std::int64_t x) {
    return local_text(ring.type, lanes_, fmt::format("{} + {}", row, x), x % lanes_ == 0);
  };
  const std::int64_t columns = kernel_.domain[2];
  for (std::int64_t x = 0; x < layout_.margin; x += lanes_) {
    source_.line("{} = {};", vector(-x - lanes_), vector(columns - x - lanes_));
    source_.line("{} = {};", vector(columns + x), vector(x));
  }
}

std::string StripRows::row_offset(const Store& store, const std::string& layer,
                                  const std::string& row) const {
  return fmt::format("{} + (({}) * {} + {}) * {}", kernel_.plane_offset(store), layer, kernel_.domain[1], row,
                     kernel_.outputs[store.output].pitch());
}

void StripRows::load_layer() {
  std::map<std::size_t, std::string> layers;
  const auto in_range = source_.block("if (r < depth)");
  for (const std::size_t k : rings_.lags.phases.back().stores) {
    if (kernel_.stores[k].source) layers[k] = ring_layer(k, "0", "r");
  }
  if (layers.empty()) return;
  const Code z = wrapped(0, "r");
  const auto rows = each_row("steps");
  const Code y = wrapped(1);
  const auto copy = [&](const Code& x) {
    for (const auto& [k, layer] : layers) {
      const Store& store = kernel_.stores[k];
      const std::int64_t pitch = kernel_.outputs[store.output].pitch();
      const Code offset =
          printer_.affine({z, y, x}, {kernel_.domain[1] * pitch, pitch, 1, kernel_.plane_offset(store)});
      keep(row_of(layer), printer_.load(store.source.value(), offset), kernel_.type_of(store));
    }
  };
  split_row("true", {0, kernel_.domain[2] - 1}, [&] { copy(column()); }, [&] { copy(wrapped(2)); });
  for (const auto& [k, layer] : layers) close(k, row_of(layer));
}

void StripRows::prefetch_share() {
  const auto scope = source_.block("");
  const std::int64_t line = cache_line_bytes / 4;
  source_.line("const int share = ({} + steps - 1) / steps * {};", divide_up(shape_.whole[2], line), line);
  source_.line(
      "const idx from = max(left + step * share, (idx)0), to = min(left + (step + 1) * share, (idx){});",
      kernel_.domain[2]);
  const auto within = [&](std::size_t axis, const std::string& text) {
    return source_.define("idx", fmt::format("clamp({}, (idx)0, (idx){})", text, kernel_.domain[axis] - 1));
  };
  const std::string row = within(1, "top + j");
  const std::string loaded = within(0, "front + r + 1");
  const std::string stored = within(0, fmt::format("front + r - steps * {}", rings_.step_lag()));
  const auto each_line = [&](const Register& reg) {
    return source_.block("for (idx x = from; x < to; x += {})", cache_line_bytes / size_of(reg.element));
  };
  for (ir::Value value = 0; value < kernel_.body.code.size(); ++value) {
    const std::optional<Plane>& plane = stencil_.plane_of(value);
    if (!plane) continue;
    const auto loop = each_line(kernel_.inputs[plane->input]);
    source_.line("PREFETCH(in{} + ({} + {} * {} + {} * {} + x));", plane->input, plane->offset, loaded,
                 plane->strides[0], row, plane->strides[1]);
  }
  for (const std::size_t k : rings_.lags.phases.back().stores) {
    const Store& store = kernel_.stores[k];
    const auto loop = each_line(kernel_.outputs[store.output]);
    source_.line("PREFETCH(out{} + ({} + x));", store.output, row_offset(store, stored, row));
  }
}

void StripRows::store_layer() {
  source_.line("const int m = r - steps * {};", rings_.step_lag());
  const auto finished = source_.block("if (m >= steps * {})", stencil_.reach[0].before);
  const std::int64_t columns = kernel_.domain[2];
  const std::int64_t first = shape_.halo_before[2];
  source_.line("const int end = min((idx){}, (idx){} - left);", first + shape_.useful[2],
               columns / lanes_ * lanes_);
  for (const std::size_t k : rings_.lags.phases.back().stores) {
    const Store& store = kernel_.stores[k];
    const Register& output = kernel_.outputs[store.output];
    const std::string row = row_of(ring_layer(k, "steps", "m"));
    const auto rows = each_row("0");
    const std::string start = source_.define("idx", row_offset(store, "front + m", "top + j") + " + left");
    const std::string pointer = fmt::format("out{} + ({} + x)", store.output, start);
    source_.line("for (int x = {}; x < end; x += {}) {}", first, lanes_,
                 write_text(output.element, lanes_, pointer, output.rows_align_to(lanes_),
                            local_text(kernel_.type_of(store), lanes_, row + " + x", true)));
    if (columns % lanes_ == 0) continue;
    source_.line("for (int x = end; x < {} && left + x < {}; ++x) {}", first + shape_.useful[2], columns,
                 write_text(output.element, 1, pointer, true, row + "[x]"));
  }
}

}  // namespace pinion::kernels
