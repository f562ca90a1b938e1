#include <fmt/ranges.h>

#include "lowering/lower.hpp"
#include "lowering/vector_body.hpp"

namespace pinion::kernels {
namespace {

constexpr std::int64_t run_length = ir::scan::run;

/// A group takes `group_columns` lines, and `group_rows` runs of each at a time, in the order that `ir::scan`
/// defines. Along the last axis a line is a segment of a row, read in vectors. Along another, a line is
/// `columns` wide and each lane has its own sum.
class ScanLowering {
 public:
  ScanLowering(Source& source, const Kernel& kernel)
      : source_(source),
        kernel_(kernel),
        schedule_(kernel.schedule),
        axis_(kernel.reduction->axis),
        length_(kernel.domain[axis_]),
        segment_(std::min(kernel.reduction->segment, round_up(length_, run_length))),
        is_along_rows_(axis_ + 1 == kernel.domain.rank()),
        width_(is_along_rows_ ? 1 : schedule_.lanes),
        vectors_(is_along_rows_ ? 1 : schedule_.columns / schedule_.lanes),
        printer_(source, kernel, ir::whole_axes(kernel.domain), Runs::MostlyWhole) {}

  Geometry run() {
    const std::int64_t local_bytes = declare();
    const std::int64_t lines = locate();
    const auto each_round = source_.block("for (idx done = 0; done < {}; done += {})", segment_,
                                          run_length * schedule_.group_rows);
    source_.line("const idx first = start + done + run * {};", run_length);
    const auto each_vector = source_.block(
        "for (int v = 0; v < {}; ++v)",
        vectors_ == 1 ? "1" : fmt::format("min((idx){}, ({} - left) / {})", vectors_, row_length(), width_));
    if (!is_along_rows_)
      axes_.back() = ramp(source_.define("idx", fmt::format("left + v * {}", width_)), width_, width_);
    each_store([&](std::size_t k, ir::Scalar type) {
      source_.line("{} sums{}[{}];", type_name(type, width_), k, run_length);
    });
    each_position([&](int lanes) { take_terms(lanes); });
    each_store([&](std::size_t k, ir::Scalar type) { accumulate(k, type); });
    each_position([&](int lanes) { store(lanes); });
    return {divide_up(lines, schedule_.group_columns), schedule_.group_size(), local_bytes};
  }

 private:
  std::int64_t row_length() const { return kernel_.domain.extents().back(); }
  Code number(std::string text) const { return {std::move(text), varying(width_)}; }

  template <class Visit>
  void each_store(Visit visit) const {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) visit(k, kernel_.type_of(kernel_.stores[k]));
  }

  std::int64_t declare() {
    std::int64_t bytes = 0;
    for (const ir::Scalar type : schedule_.group_rows > 1 ? kernel_.store_types() : std::set<ir::Scalar>()) {
      source_.line("local {} shared_{}[{}];", type_name(type, width_), type_name(type),
                   schedule_.group_size());
      bytes += schedule_.group_size() * width_ * ir::size_of(type);
    }
    each_store([&](std::size_t k, ir::Scalar type) {
      source_.line("{0} total{1}[{2}], excess{1}[{2}];", type_name(type, width_), k, vectors_);
      source_.line("for (int v = 0; v < {0}; ++v) total{1}[v] = excess{1}[v] = 0;", vectors_, k);
    });
    return bytes;
  }

  /// Returns the count of lines.
  std::int64_t locate() {
    std::vector<std::int64_t> counts = kernel_.domain.extents();
    if (!is_along_rows_) counts.back() = divide_up(row_length(), schedule_.columns);
    counts[axis_] = divide_up(length_, segment_);
    const std::int64_t lines = Shape(counts).count();
    // Neighbouring work-items read neighbouring memory.
    source_.line("const int id = get_local_id(0);");
    if (is_along_rows_) {
      source_.line("const int run = id % {0}, slot = id / {0};", schedule_.group_rows);
    } else {
      source_.line("const int run = id / {0}, slot = id % {0};", schedule_.group_columns);
    }
    source_.line("const idx item = get_group_id(0) * {} + slot, line = min(item, (idx){});",
                 schedule_.group_columns, lines - 1);
    axes_ = split_position(source_, "line", counts);
    source_.line("const idx start = {} * {}, left = {} * {};", axes_[axis_].text, segment_, axes_.back().text,
                 schedule_.columns);
    source_.line("const idx end = item < {} ? min(start + {}, (idx){}) : 0;", lines, segment_, length_);
    return lines;
  }

  /// Loops k over the run, `lanes` terms at a time, with the scanned axis at first + k. Beyond the line's end
  /// it stays in range, and gives terms that nothing uses.
  template <class Emit>
  void each_position(Emit emit) {
    const auto loop = [&](int lanes, bool is_whole) {
      source_.line("#pragma unroll {}", is_whole ? run_length / lanes : 1);
      const auto block = source_.block("for (int k = 0; k < {}; k += {})", run_length, lanes);
      axes_[axis_] = is_whole
                         ? ramp(source_.define("idx", "first + k"), lanes, lanes)
                         : Code{source_.define("idx", fmt::format("min(first + k, (idx){})", length_ - 1))};
      emit(lanes);
    };
    {
      const auto whole = source_.block("if (first + {} <= end)", run_length);
      loop(is_along_rows_ ? schedule_.lanes : 1, true);
    }
    const auto rest = source_.block("else");
    loop(1, false);
  }

  void take_terms(int lanes) {
    const std::vector<Code> terms = print_body(printer_, kernel_, axes_);
    each_store([&](std::size_t k, ir::Scalar type) {
      const bool is_vector = lanes * width_ > 1;
      const std::string term = source_.define(type_name(type, lanes * width_),
                                              is_vector ? printer_.widened(terms[k], type) : terms[k].text);
      for (int lane = 0; lane < lanes; ++lane)
        source_.line("sums{}[k + {}] = {};", k, lane, lane_of(term, lane, lanes));
    });
  }

  void add_run(std::size_t k, ir::Scalar type, const std::string& sum) {
    Code total = number(fmt::format("total{}[v]", k));
    Code excess = number(fmt::format("excess{}[v]", k));
    ir::scan::add_run(number(sum), total, excess, Code{literal_text(type, 0)},
                      [&](ir::Op op, const std::vector<Code>& args) {
                        return printer_.arithmetic(op, ir::is_comparison(op) ? ir::Scalar::Bool : type, type,
                                                   args);
                      });
    source_.line("total{0}[v] = {1}, excess{0}[v] = {2};", k, total.text, excess.text);
  }

  /// Turns a store's terms into its results.
  void accumulate(std::size_t k, ir::Scalar type) {
    const std::string name = type_name(type, width_);
    const auto sum = [&](std::int64_t position) { return number(fmt::format("sums{}[{}]", k, position)); };
    const auto add_to = [&](std::int64_t position, const Code& term) {
      source_.line("{} = {};", sum(position).text,
                   printer_.arithmetic(ir::Op::Add, type, type, {term, sum(position)}).text);
    };
    for (std::int64_t position = 0; position < run_length; ++position)
      add_to(position, position == 0 ? Code{literal_text(type, 0)} : sum(position - 1));
    std::string before = source_.define(name, fmt::format("total{}[v]", k));
    if (schedule_.group_rows == 1) {
      add_run(k, type, sum(run_length - 1).text);
    } else {
      const auto shared = [&](const char* run) {
        return fmt::format("shared_{}[{} * {} + slot]", type_name(type), run, schedule_.group_columns);
      };
      source_.line("{} = {};", shared("run"), sum(run_length - 1).text);
      source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
      {
        const auto chain = source_.block("if (run == 0) for (int r = 0; r < {}; ++r)", schedule_.group_rows);
        const std::string own = source_.define(name, shared("r"));
        source_.line("{} = total{}[v];", shared("r"), k);
        add_run(k, type, own);
      }
      source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
      before = source_.define(name, shared("run"));
    }
    for (std::int64_t position = 0; position < run_length; ++position) add_to(position, number(before));
  }

  void store(int lanes) {
    const auto in_line = source_.block("if (first + k < end)");
    each_store([&](std::size_t k, ir::Scalar type) {
      const Store& target = kernel_.stores[k];
      const Register& output = kernel_.outputs[target.output];
      // The output may have more axes than the domain, but it has the same rows.
      std::vector<std::int64_t> strides(axes_.size() + 1, kernel_.plane_offset(target));
      std::int64_t stride = 1;
      for (std::size_t axis = axes_.size(); axis-- > 0; stride *= kernel_.domain[axis])
        strides[axis] = kernel_.domain[axis] == 1 ? 0 : output.offset(stride);
      const Code offset = printer_.affine(axes_, strides);
      std::vector<std::string> numbers(lanes);
      for (int lane = 0; lane < lanes; ++lane) numbers[lane] = fmt::format("sums{}[k + {}]", k, lane);
      const int count = lanes * width_;
      source_.line("{}",
                   write_text(output.element, count, fmt::format("out{} + {}", target.output, offset.text),
                              offset.is_multiple_of(count),
                              fmt::format("({})({})", type_name(type, count), fmt::join(numbers, ", "))));
    });
  }

  Source& source_;
  const Kernel& kernel_;
  const Schedule& schedule_;
  std::size_t axis_;
  std::int64_t length_;
  std::int64_t segment_;
  bool is_along_rows_;
  int width_;    ///< Of one sum.
  int vectors_;  ///< The sums of a work-item.
  Printer printer_;
  std::vector<Code> axes_;
};

}  // namespace

Geometry lower_scan(Source& source, const Kernel& kernel) { return ScanLowering(source, kernel).run(); }

}  // namespace pinion::kernels
