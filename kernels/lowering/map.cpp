#include "lowering/lower.hpp"
#include "lowering/vector_body.hpp"

namespace pinion::kernels {
namespace {

constexpr std::int64_t most_row_instructions = 512;

void add_terms(Source& source, Printer& printer, const Kernel& kernel, const std::vector<Code>& terms,
               const std::vector<Code>& totals) {
  const auto per_store = static_cast<std::ptrdiff_t>(ir::results_per_value(kernel.reduction));
  for (std::ptrdiff_t k = 0; k < std::ssize(totals); ++k) {
    const ir::Scalar type = kernel.type_of(kernel.stores[k]);
    std::vector<Code> args(terms.begin() + k * per_store, terms.begin() + (k + 1) * per_store);
    args.push_back(totals[k]);
    source.line("{} = {};", totals[k].text,
                printer.arithmetic(kernel.reduction->combine, type, type, args).text);
  }
}

/// Loops over the terms of a serial reduction, and returns a total for each store.
std::vector<Code> print_totals(Source& source, Printer& printer, const Kernel& kernel,
                               std::vector<Code> axes) {
  const ir::Reduction& reduction = *kernel.reduction;
  const int lanes = kernel.schedule.lanes;
  std::vector<Code> totals;
  for (const Store& store : kernel.stores) {
    const ir::Scalar type = kernel.type_of(store);
    totals.push_back({fmt::format("total{}", totals.size()), varying(lanes)});
    source.line("{} {} = {};", type_name(type, lanes), totals.back().text,
                literal_text(type, reduction.identity()));
  }
  // A filter's row is written out, so that its taps share their loads.
  const std::int64_t row = reduction.extents.extents().back();
  const bool writes_row_out = row * std::ssize(kernel.body.code) <= most_row_instructions;
  for (const std::int64_t extent : writes_row_out ? leading_axes(reduction.extents) : reduction.extents) {
    axes.push_back({fmt::format("k{}", axes.size())});
    source.line("for (idx {0} = 0; {0} < {1}; ++{0})", axes.back().text, extent);
  }
  const auto loop = source.block("");
  for (std::int64_t tap = 0; tap < (writes_row_out ? row : 1); ++tap) {
    std::vector<Code> position = axes;
    if (writes_row_out) position.push_back(printer.affine({}, {tap}));
    add_terms(source, printer, kernel, print_body(printer, kernel, position), totals);
  }
  return totals;
}

/// Whether the stores from `first` on are all the planes of an interleaved register, in order.
bool fills_points(const Kernel& kernel, std::size_t first) {
  const Register& output = kernel.outputs[kernel.stores[first].output];
  const auto planes = static_cast<std::size_t>(output.interleaved);
  if (output.extents.count() / output.interleaved != kernel.domain.count() ||
      first + planes > kernel.stores.size())
    return false;
  for (std::size_t k = 0; k < planes; ++k) {
    const Store& store = kernel.stores[first + k];
    if (store.output != kernel.stores[first].output || std::cmp_not_equal(store.plane, k)) return false;
  }
  return true;
}

/// Shuffles a vector of each plane into whole points.
void store_points(Source& source, const Kernel& kernel, const Store& first,
                  std::span<const std::string> planes) {
  const int lanes = kernel.schedule.lanes;
  const Register& output = kernel.outputs[first.output];
  for (std::size_t start = 0; start < planes.size() * lanes; start += lanes) {
    std::vector<std::string> numbers;
    for (std::size_t k = start; k < start + lanes; ++k)
      numbers.push_back(lane_of(planes[k % planes.size()], static_cast<int>(k / planes.size()), lanes));
    const std::string pointer = fmt::format("out{} + ((row * {} + x) * {} + {})", first.output,
                                            output.row_length(), planes.size(), start);
    source.line("{}",
                write_text(output.element, lanes, pointer, output.row_length() * planes.size() % lanes == 0,
                           vector_of(kernel.type_of(first), numbers)));
  }
}

/// Stores the last `count` lanes of each value, from x on.
void store_lanes(Source& source, Printer& printer, const Kernel& kernel, const std::vector<Code>& values,
                 int count, bool streams = false) {
  const int lanes = kernel.schedule.lanes;
  std::vector<std::string> vectors;
  for (const Store& store : kernel.stores) {
    const ir::Scalar type = kernel.type_of(store);
    vectors.push_back(source.define(type_name(type, lanes), printer.widened(values[vectors.size()], type)));
  }
  for (std::size_t k = 0; k < values.size(); ++k) {
    const Store& store = kernel.stores[k];
    const Register& output = kernel.outputs[store.output];
    const auto pointer = [&](int lane) {
      if (output.interleaved == 1)
        return fmt::format("out{} + ({} + row * {} + x + {})", store.output, kernel.plane_offset(store),
                           output.pitch(), lane);
      const std::string position =
          fmt::format("{} + row * {} + x", store.plane * kernel.domain.count() + lane, output.row_length());
      return fmt::format("out{} + {}", store.output, offset_text(output, position));
    };
    if (streams && output.interleaved == 1 && output.rows_align_to(lanes) && size_of(output.element) >= 4) {
      source.line("STREAM({}, (global {}*)({}));", vectors[k], stored_name(output.element, lanes),
                  pointer(0));
    } else if (count == lanes && output.interleaved == 1) {
      source.line("{}",
                  write_text(output.element, lanes, pointer(0), output.rows_align_to(lanes), vectors[k]));
    } else if (count == lanes && fills_points(kernel, k)) {
      store_points(source, kernel, store, std::span(vectors).subspan(k, output.interleaved));
      k += output.interleaved - 1;
    } else {
      for (int lane = 0; lane < count; ++lane)
        source.line("{}", write_text(output.element, 1, pointer(lane), true,
                                     lane_of(vectors[k], lanes - count + lane, lanes)));
    }
  }
}

void print_stores(Source& source, Printer& printer, const Kernel& kernel, const std::vector<Code>& values,
                  bool is_whole) {
  const int lanes = kernel.schedule.lanes;
  const std::int64_t columns = kernel.domain.extents().back();
  if (is_whole) return store_lanes(source, printer, kernel, values, lanes);
  {
    const auto whole = source.block("if (x <= {})", columns - lanes);
    store_lanes(source, printer, kernel, values, lanes);
  }
  const auto last = source.block("else");
  store_lanes(source, printer, kernel, values, static_cast<int>(columns % lanes));
}

/// Opens a block in which `name` takes up to `span` positions from `first`, in strides of `stride`.
Source::Block each_position(Source& source, const char* name, const std::string& first, std::int64_t span,
                            std::int64_t stride, std::int64_t end) {
  if (span > stride) {
    return source.block("for (idx {0} = {1}, end = min({0} + {2}, (idx){3}); {0} < end; {0} += {4})", name,
                        first, span, end, stride);
  }
  source.line("const idx {} = {};", name, first);
  return source.block("");
}

/// The cells of a whole work-item, in squares. Vectors run down each square's columns, which is along the
/// rows of what the kernel reads, and are turned in registers.
void print_turned(Source& source, const Kernel& kernel) {
  const Schedule& schedule = kernel.schedule;
  const int lanes = schedule.lanes;
  // Each store fills a cache line in another row, which the CPU would first fetch.
  source.line("#ifdef POCL_DEVICE_ADDRESS_BITS\n#define STREAM __builtin_nontemporal_store");
  source.line("#else\n#define STREAM(value, pointer) *(pointer) = (value)\n#endif");
  const auto each_square = source.block(
      "for (idx top = first_row; top < end_row; top += {0}) for (idx x = first_x; x < end_x; x += {0})",
      lanes);
  std::vector<Code> axes = split_position(source, "top", leading_axes(kernel.domain));
  axes.back() = ramp(axes.back().text, lanes);
  axes.emplace_back();
  Printer printer(source, kernel, ir::whole_axes(kernel.domain), Runs::MostlyWhole);
  std::vector<std::vector<std::string>> columns(kernel.stores.size());
  for (int column = 0; column < lanes; ++column) {
    axes.back() = printer.affine({{"x"}}, {1, column});
    for (std::size_t k = 0; const Code& value : print_body(printer, kernel, axes)) {
      const ir::Scalar type = kernel.type_of(kernel.stores[k]);
      columns[k++].push_back(source.define(type_name(type, lanes), printer.widened(value, type)));
    }
  }
  for (int row = 0; row < lanes; ++row) {
    const auto scope = source.block("");
    source.line("const idx row = top + {};", row);
    std::vector<Code> values;
    for (std::vector<std::string> numbers : columns) {
      for (std::string& number : numbers) number = lane_of(number, row, lanes);
      values.push_back({vector_of(kernel.type_of(kernel.stores[values.size()]), numbers), Form::Vector});
    }
    store_lanes(source, printer, kernel, values, lanes, schedule.exceeds_cache);
  }
}

}  // namespace

Geometry lower_map(Source& source, const Kernel& kernel) {
  const Schedule& schedule = kernel.schedule;
  const Shape outer = leading_axes(kernel.domain);
  const std::int64_t columns = kernel.domain.extents().back();
  const std::int64_t column_blocks = divide_up(columns, schedule.columns);
  const std::int64_t row_blocks = divide_up(outer.count(), schedule.rows);

  // A group is a run of work-items along the rows, or a patch of them, which reads columns well too.
  const std::int64_t across = divide_up(column_blocks, schedule.group_columns);
  const std::int64_t groups = schedule.group_rows == 1
                                  ? divide_up(row_blocks * column_blocks, schedule.group_size())
                                  : divide_up(row_blocks, schedule.group_rows) * across;
  source.line("const idx group = {}, id = get_local_id(0);", group_number(schedule, groups));
  if (schedule.group_rows == 1) {
    source.line("const idx item = group * {} + id;", schedule.group_size());
    source.line("const idx item_y = item / {0}, item_x = item % {0};", column_blocks);
  } else {
    source.line("const idx item_y = group / {0} * {1} + id / {2}, item_x = group % {0} * {2} + id % {2};",
                across, schedule.group_rows, schedule.group_columns);
  }
  const auto in_range = source.block("if (item_y < {} && item_x < {})", row_blocks, column_blocks);
  if (schedule.turns) {
    source.line("const idx first_row = item_y * {0}, end_row = min(first_row + {0}, (idx){1});",
                schedule.rows, outer.count());
    source.line("const idx first_x = item_x * {0}, end_x = min(first_x + {0}, (idx){1});", schedule.columns,
                columns);
    const auto in_squares = source.block(
        "if ((end_row - first_row) % {0} == 0 && (end_x - first_x) % {0} == 0 && first_row / {1} == (end_row "
        "- 1) / {1})",
        schedule.lanes, outer.extents().back());
    print_turned(source, kernel);
    source.line("return;");
  }
  const auto each_row = each_position(source, "row", fmt::format("item_y * {}", schedule.rows), schedule.rows,
                                      1, outer.count());
  const std::vector<Code> outer_axes = split_position(source, "row", outer);
  const auto each_vector = each_position(source, "x", fmt::format("item_x * {}", schedule.columns),
                                         schedule.columns, schedule.lanes, columns);
  if (schedule.exceeds_cache && !schedule.turns) prefetch_rows(source, kernel);
  branch_on_vector(source, kernel, outer.rank(), columns, Tail::StepsBack,
                   [&](Printer& printer, const Code& x, bool is_whole) {
                     std::vector<Code> axes = outer_axes;
                     axes.push_back(x);
                     print_stores(source, printer, kernel,
                                  kernel.reduction ? print_totals(source, printer, kernel, axes)
                                                   : print_body(printer, kernel, axes),
                                  is_whole);
                   });
  return {groups, schedule.group_size(), 0};
}

}  // namespace pinion::kernels
