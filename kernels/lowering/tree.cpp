#include <map>

#include "lowering/lower.hpp"
#include "lowering/vector_body.hpp"

namespace pinion::kernels {
namespace {

namespace tree = ir::tree;

/// A work-group reduces one block in the order that `ir::tree` defines, whatever its size and vector width.
class TreeLowering {
 public:
  TreeLowering(Source& source, const Kernel& kernel)
      : source_(source),
        kernel_(kernel),
        reduction_(*kernel.reduction),
        printer_(source, kernel, ir::whole_axes(kernel.extents())),
        lanes_(kernel.schedule.lanes),
        form_(varying(lanes_)),
        group_size_(kernel.schedule.group_size()),
        vectors_(tree::lanes / lanes_) {
    for (std::size_t k = 0; k < kernel.stores.size(); ++k) {
      if (const auto op = kernel.stores[k].combine) totals_[k] = *op;
    }
  }

  Geometry run() {
    const std::int64_t blocks = tree::block_count(reduction_.extents);
    if (kernel_.schedule.spreads_terms()) return spread_terms(blocks);
    const std::int64_t local_bytes = declare_shared(vectors_);
    source_.line("const idx group = get_group_id(0), block = group % {0}, point = group / {0};", blocks);
    source_.line("const int id = get_local_id(0);");
    sum_lanes(split_position(source_, "point", kernel_.domain));
    for (const auto& [k, op] : totals_) halve_and_store(k);
    return {kernel_.domain.count() * blocks, group_size_, local_bytes};
  }

 private:
  std::string combine(std::size_t store, const Code& term, const Code& total) {
    const ir::Scalar type = kernel_.type_of(kernel_.stores[store]);
    return printer_.arithmetic(totals_.at(store), type, type, {term, total}).text;
  }

  std::string identity(std::size_t store) const {
    return literal_text(kernel_.type_of(kernel_.stores[store]), ir::Reduction{totals_.at(store)}.identity());
  }

  /// The head of a loop over this work-item's vectors of lanes.
  std::string each_own_vector() const {
    return fmt::format("for (int k = 0; k < {}; ++k)", vectors_ / group_size_);
  }

  /// Returns the bytes.
  std::int64_t declare_shared(std::int64_t vectors) {
    std::set<ir::Scalar> types;
    for (const auto& [k, op] : totals_) types.insert(kernel_.type_of(kernel_.stores[k]));
    std::int64_t bytes = 0;
    for (const ir::Scalar type : types) {
      source_.line("local {} shared_{}[{}];", type_name(type, lanes_), type_name(type), vectors);
      bytes += vectors * lanes_ * ir::size_of(type);
    }
    return bytes;
  }

  /// A group takes some of a block's lanes, with a work-item for each vector of each term.
  Geometry spread_terms(std::int64_t blocks) {
    const int columns = kernel_.schedule.group_columns;
    const std::int64_t width = std::int64_t{columns} * lanes_;
    const std::int64_t groups = blocks * tree::lanes / width;
    const std::int64_t local_bytes = declare_shared(group_size_);
    source_.line("const int id = get_local_id(0), k = 0;");
    source_.line("const idx first = {} * {};", group_number(kernel_.schedule, groups), width);
    source_.line("const idx at = first / {0} * {1} + id / {2} * {0} + first % {0} + id % {2} * {3};",
                 tree::lanes, tree::block, columns, lanes_);
    for (const auto& [k, op] : totals_)
      source_.line("{} total{}[1] = {{{}}};", type_name(kernel_.type_of(kernel_.stores[k]), lanes_), k,
                   printer_.widened({identity(k)}, kernel_.type_of(kernel_.stores[k])));
    take_terms(split_position(source_, "0", kernel_.domain));
    for (const auto& [k, op] : totals_) {
      const Store& store = kernel_.stores[k];
      const std::string type = type_name(kernel_.type_of(store));
      if (k != totals_.begin()->first) barrier();
      source_.line("shared_{}[id] = total{}[0];", type, k);
      barrier();
      const auto each_lane = source_.block("if (id < {})", width);
      Code total{identity(k)};
      for (std::int64_t term = 0; term < tree::terms_per_lane; ++term)
        total = {combine(k, {fmt::format("((local {0}*)shared_{0})[id + {1}]", type, term * width)}, total)};
      store_total(store, "first + id", total);
    }
    return {groups, group_size_, local_bytes};
  }

  void store_total(const Store& store, const std::string& position, const Code& total) {
    const Register& output = kernel_.outputs[store.output];
    const std::string at =
        source_.define("idx", fmt::format("{} + {}", store.plane * kernel_.plane_size(store), position));
    source_.line(
        "{}", write_text(output.element, 1, fmt::format("out{} + {}", store.output, offset_text(output, at)),
                         true, total.text));
  }

  void sum_lanes(const std::vector<Code>& point) {
    for (const auto& [k, op] : totals_) {
      const ir::Scalar type = kernel_.type_of(kernel_.stores[k]);
      // One to spare keeps a CPU's arrays from all falling in the same sets of its cache.
      source_.line("{} total{}[{}];", type_name(type, lanes_), k, vectors_ / group_size_ + 1);
      source_.line("{} total{}[k] = {};", each_own_vector(), k, identity(k));
    }
    const std::int64_t count = tree::padded_count(reduction_.extents);
    const auto each_term =
        source_.block("for (int term = 0; term < {}; ++term) {}",
                      std::min(tree::terms_per_lane, divide_up(count, tree::lanes)), each_own_vector());
    source_.line("const idx at = block * {} + term * {} + (k * {} + id) * {};", tree::block, tree::lanes,
                 group_size_, lanes_);
    take_terms(point);
  }

  void take_terms(const std::vector<Code>& point) {
    each_term_vector(source_, kernel_, point, "at",
                     [&](Printer&, const std::vector<Code>& terms, const Code& is_real) {
                       add_terms(terms, is_real);
                       store_terms(terms, is_real);
                     });
  }

  void add_terms(const std::vector<Code>& terms, const Code& is_real) {
    for (const auto& [k, op] : totals_) {
      const ir::Scalar type = kernel_.type_of(kernel_.stores[k]);
      const Code term = printer_.arithmetic(ir::Op::Select, type, type, {is_real, terms[k], {identity(k)}});
      const Code total{fmt::format("total{}[k]", k), form_};
      source_.line("{} = {};", total.text, combine(k, term, total));
    }
  }

  void store_terms(const std::vector<Code>& terms, const Code& is_real) {
    const std::int64_t columns = reduction_.extents.extents().back();
    const bool is_whole = is_real.text == "true";
    for (std::size_t k = 0; k < terms.size(); ++k) {
      if (totals_.contains(k)) continue;
      const Store& store = kernel_.stores[k];
      const Register& output = kernel_.outputs[store.output];
      const ir::Scalar type = kernel_.type_of(store);
      const std::string vector = source_.define(type_name(type, lanes_), printer_.widened(terms[k], type));
      const auto pointer = [&](int lane) {
        return fmt::format("out{} + ({} + row * {} + x + {})", store.output, kernel_.plane_offset(store),
                           output.pitch(), lane);
      };
      source_.line("if ({}) {}", is_whole ? "true" : fmt::format("x <= {}", columns - lanes_),
                   write_text(output.element, lanes_, pointer(0), output.rows_align_to(lanes_), vector));
      if (is_whole) continue;
      const auto last = source_.block("else if (x < {})", columns);
      for (int lane = 0; lane < columns % lanes_; ++lane)
        source_.line("{}", write_text(output.element, 1, pointer(lane), true, lane_of(vector, lane, lanes_)));
    }
  }

  void halve_and_store(std::size_t number) {
    const Store& store = kernel_.stores[number];
    const ir::Scalar type = kernel_.type_of(store);
    const std::string shared = "shared_" + type_name(type);
    source_.line("{} {}[k * {} + id] = total{}[k];", each_own_vector(), shared, group_size_, number);
    barrier();
    {
      if (group_size_ == 1) source_.line("#pragma unroll 1");  // Unrolled, it takes some drivers minutes.
      const auto each_level = source_.block("for (int upper = {}; upper > 0; upper /= 2)", vectors_ / 2);
      {
        if (group_size_ == 1) source_.line("#pragma unroll 1");
        const auto each_pair = source_.block("for (int k = id; k < upper; k += {})", group_size_);
        const Code lower{shared + "[k]", form_};
        source_.line("{} = {};", lower.text, combine(number, {shared + "[k + upper]", form_}, lower));
      }
      barrier();
    }
    // No barrier follows: only work-item 0 reads the first vector, and only it overwrites it.
    const auto first_item = source_.block("if (id == 0)");
    std::vector<Code> lanes;
    for (int lane = 0; lane < lanes_; ++lane) lanes.push_back({lane_of(shared + "[0]", lane, lanes_)});
    for (int upper = lanes_ / 2; upper > 0; upper /= 2) {
      for (int lane = 0; lane < upper; ++lane)
        lanes[lane] = {combine(number, lanes[lane + upper], lanes[lane])};
    }
    store_total(store, "group", lanes[0]);
  }

  void barrier() {
    if (group_size_ > 1) source_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  Source& source_;
  const Kernel& kernel_;
  const ir::Reduction& reduction_;
  Printer printer_;
  int lanes_;
  Form form_;
  std::int64_t group_size_;
  std::int64_t vectors_;
  /// The stores that are combined, and how.
  std::map<std::size_t, ir::Op> totals_;
};

}  // namespace

Geometry lower_tree(Source& source, const Kernel& kernel) { return TreeLowering(source, kernel).run(); }

}  // namespace pinion::kernels
