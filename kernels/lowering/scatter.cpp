#include "lowering/lower.hpp"
#include "lowering/vector_body.hpp"

namespace pinion::kernels {
namespace {

/// Integers combine to the same in any order, so atomics cost no reproducibility.
class ScatterLowering {
 public:
  ScatterLowering(Source& source, const Kernel& kernel)
      : source_(source), kernel_(kernel), schedule_(kernel.schedule), bins_(kernel.domain[0]) {}

  Geometry run() {
    const std::int64_t group_size = schedule_.group_size();
    const bool has_own = schedule_.has_own_totals;
    std::int64_t local_bytes = 0;
    each_sum([&](std::size_t k, const Register& output) {
      if (!has_own) return;
      source_.line("local int own{}[{}];", k, output.padded_count());
      local_bytes += output.padded_count() * ir::size_of(ir::Scalar::Int32);
    });
    source_.line("const idx id = get_local_id(0);");
    each_sum([&](std::size_t k, const Register& output) {
      if (has_own)
        source_.line("for (idx k = id; k < {}; k += {}) own{}[k] = 0;", output.padded_count(), group_size, k);
    });
    barrier();
    take_terms();
    barrier();
    each_sum([&](std::size_t k, const Register& output) {
      if (!has_own) return;
      const auto each_bin = source_.block("for (idx k = id; k < {}; k += {})", bins_, group_size);
      combine(output_of(k), output, "k", fmt::format("own{}[k]", k),
              is_wide(output) ? fmt::format("own{}[{} + k]", k, output.offset(bins_)) : "0",
              schedule_.groups > 1);
    });
    return {schedule_.groups, group_size, local_bytes};
  }

 private:
  bool is_wide(const Register& output) const { return output.extents.count() == 2 * bins_; }
  std::string output_of(std::size_t store) const {
    return fmt::format("out{}", kernel_.stores[store].output);
  }

  /// A wide sum's second plane is written with its first.
  template <class Visit>
  void each_sum(Visit visit) const {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      if (kernel_.stores[k].plane == 0) visit(k, kernel_.outputs[kernel_.stores[k].output]);
    }
  }

  void barrier() {
    if (schedule_.has_own_totals && schedule_.group_size() > 1) source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  /// Combines the number with the words `low` and `high` into a total.
  void combine(const std::string& totals, const Register& output, const std::string& bin,
               const std::string& low, const std::string& high, bool is_shared) {
    const std::string total = fmt::format("{}[{}]", totals, bin);
    if (kernel_.reduction->combine == ir::Op::Max) {
      if (is_shared) return source_.line("if ({1} > 0) atomic_max(&{0}, {1});", total, low);
      return source_.line("{0} = max({0}, {1});", total, low);
    }
    // Returns the word as it was.
    const auto add = [&](const std::string& word, const std::string& term) {
      if (is_shared)
        return source_.define("uint", fmt::format("{1} == 0 ? 0 : atomic_add(&{0}, {1})", word, term));
      std::string old = source_.define("uint", word);
      source_.line("{} = as_int({} + as_uint({}));", word, old, term);
      return old;
    };
    const std::string old = add(total, low);
    if (!is_wide(output)) return;
    add(fmt::format("{}[{} + {}]", totals, output.offset(bins_), bin),
        source_.define("int",
                       fmt::format("as_int(as_uint({0}) + ({1} + as_uint({2}) < {1}))", high, old, low)));
  }

  void take_terms() {
    const int lanes = schedule_.lanes;
    const std::int64_t stride = schedule_.group_size() * lanes;
    const std::int64_t share =
        round_up(divide_up(ir::tree::padded_count(kernel_.reduction->extents), schedule_.groups), stride);
    const bool is_shared = schedule_.group_size() > 1 || (!schedule_.has_own_totals && schedule_.groups > 1);
    const auto each_vector = source_.block("for (idx done = 0; done < {}; done += {})", share, stride);
    source_.line("const idx at = get_group_id(0) * {} + done + id * {};", share, lanes);
    each_term_vector(source_, kernel_, {{"0"}}, "at",
                     [&](Printer& printer, const std::vector<Code>& terms, const Code& is_real) {
                       constexpr ir::Scalar type = ir::Scalar::Int32;
                       const auto vector_of = [&](const Code& code) {
                         return source_.define(type_name(type, lanes), printer.widened(code, type));
                       };
                       each_sum([&](std::size_t k, const Register& output) {
                         const std::string targets = vector_of(printer.arithmetic(
                             ir::Op::Select, type, type, {is_real, terms[2 * k], {literal_text(type, -1)}}));
                         const std::string values = vector_of(terms[2 * k + 1]);
                         for (int lane = 0; lane < lanes; ++lane) {
                           const std::string bin = lane_of(targets, lane, lanes);
                           const std::string value = lane_of(values, lane, lanes);
                           const auto in_range = source_.block("if (as_uint({}) < {}u)", bin, bins_);
                           combine(schedule_.has_own_totals ? fmt::format("own{}", k) : output_of(k), output,
                                   bin, value, value + " >> 31", is_shared);
                         }
                       });
                     });
  }

  Source& source_;
  const Kernel& kernel_;
  const Schedule& schedule_;
  std::int64_t bins_;
};

}  // namespace

Geometry lower_scatter(Source& source, const Kernel& kernel) { return ScatterLowering(source, kernel).run(); }

}  // namespace pinion::kernels
