#include "ir/check.hpp"
#include "lowering/lower.hpp"
#include "lowering/vector_body.hpp"

namespace pinion::kernels {
namespace {

/// Loops over the terms of a serial reduction, and returns a total for each store.
std::vector<Code> print_totals(Source& source, Printer& printer, const Kernel& kernel,
                               std::vector<Code> axes) {
  const ir::Reduction& reduction = *kernel.reduction;
  const int lanes = kernel.schedule.lanes;
  std::vector<Code> totals;
  for (const Store& store : kernel.stores) {
    const ir::Scalar type = kernel.type_of(store);
    totals.push_back({fmt::format("total{}", totals.size()), across_lanes(Form::Vector, lanes)});
    source.line("{} {} = {};", type_name(type, lanes), totals.back().text,
                literal_text(type, reduction.identity()));
  }
  for (const std::int64_t extent : reduction.extents) {
    axes.push_back({fmt::format("k{}", axes.size())});
    source.line("for (idx {0} = 0; {0} < {1}; ++{0})", axes.back().text, extent);
  }
  const auto loop = source.block("");
  const std::vector<Code> terms = print_body(printer, kernel, axes);
  const auto per_store = static_cast<std::ptrdiff_t>(ir::results_per_value(reduction));
  for (std::ptrdiff_t k = 0; k < std::ssize(totals); ++k) {
    const ir::Scalar type = kernel.type_of(kernel.stores[k]);
    std::vector<Code> args(terms.begin() + k * per_store, terms.begin() + (k + 1) * per_store);
    args.push_back(totals[k]);
    source.line("{} = {};", totals[k].text, printer.arithmetic(reduction.combine, type, type, args).text);
  }
  return totals;
}

/// Stores the last `count` lanes of each value, from x on.
void store_lanes(Source& source, Printer& printer, const Kernel& kernel, const std::vector<Code>& values,
                 int count) {
  const int lanes = kernel.schedule.lanes;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const Store& store = kernel.stores[k];
    const Register& output = kernel.outputs[store.output];
    const ir::Scalar type = kernel.type_of(store);
    const std::string pointer =
        fmt::format("out{} + ({} + row * {} + x)", store.output, kernel.plane_offset(store), output.pitch());
    if (count == lanes) {
      source.line("{} = {};", memory_text("global", type, lanes, pointer, output.rows_align_to(lanes)),
                  printer.widened(values[k], type));
    } else {
      const std::string vector = source.define(type_name(type, lanes), printer.widened(values[k], type));
      for (int lane = 0; lane < count; ++lane)
        source.line("({})[{}] = {};", pointer, lane, lane_of(vector, lanes - count + lane, lanes));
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

}  // namespace

Geometry lower_map(Source& source, const Kernel& kernel) {
  const Schedule& schedule = kernel.schedule;
  const Shape outer = leading_axes(kernel.domain);
  const std::int64_t columns = kernel.domain.extents().back();
  const std::int64_t column_blocks = divide_up(columns, schedule.columns);
  const std::int64_t items = divide_up(outer.count(), schedule.rows) * column_blocks;

  source.line("const idx item = get_global_id(0);");
  const auto in_range = source.block("if (item < {})", items);
  const auto each_row =
      each_position(source, "row", fmt::format("item / {} * {}", column_blocks, schedule.rows), schedule.rows,
                    1, outer.count());
  const std::vector<Code> outer_axes = split_position(source, "row", outer);
  const auto each_vector =
      each_position(source, "x", fmt::format("item % {} * {}", column_blocks, schedule.columns),
                    schedule.columns, schedule.lanes, columns);
  branch_on_vector(source, kernel, outer.rank(), columns, Tail::StepsBack,
                   [&](Printer& printer, const Code& x, bool is_whole) {
                     std::vector<Code> axes = outer_axes;
                     axes.push_back(x);
                     print_stores(source, printer, kernel,
                                  kernel.reduction ? print_totals(source, printer, kernel, axes)
                                                   : print_body(printer, kernel, axes),
                                  is_whole);
                   });
  return {divide_up(items, schedule.group_size()), schedule.group_size(), 0};
}

}  // namespace pinion::kernels
