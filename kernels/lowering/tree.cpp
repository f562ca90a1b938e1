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
        vectors_(tree::lanes / lanes_) {}

  Geometry run() {
    const std::int64_t blocks = tree::block_count(reduction_.extents);
    std::int64_t local_bytes = 0;
    for (const ir::Scalar type : kernel_.store_types()) {
      source_.line("local {} shared_{}[{}];", type_name(type, lanes_), type_name(type), vectors_);
      local_bytes += tree::lanes * ir::size_of(type);
    }
    source_.line("const idx group = get_group_id(0), block = group % {0}, point = group / {0};", blocks);
    source_.line("const int id = get_local_id(0);");
    sum_lanes(split_position(source_, "point", kernel_.domain));
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) halve_and_store(k);
    return {kernel_.domain.count() * blocks, group_size_, local_bytes};
  }

 private:
  std::string combine(ir::Scalar type, const Code& term, const Code& total) {
    return printer_.arithmetic(reduction_.combine, type, type, {term, total}).text;
  }

  /// The head of a loop over this work-item's vectors of lanes.
  std::string each_own_vector() const {
    return fmt::format("for (int k = 0; k < {}; ++k)", vectors_ / group_size_);
  }

  void sum_lanes(const std::vector<Code>& point) {
    for (std::size_t k = 0; k < kernel_.stores.size(); ++k) {
      const ir::Scalar type = kernel_.type_of(kernel_.stores[k]);
      // One to spare keeps a CPU's arrays from all falling in the same sets of its cache.
      source_.line("{} total{}[{}];", type_name(type, lanes_), k, vectors_ / group_size_ + 1);
      source_.line("{} total{}[k] = {};", each_own_vector(), k, literal_text(type, reduction_.identity()));
    }
    const std::int64_t count = tree::padded_count(reduction_.extents);
    const auto each_term =
        source_.block("for (int term = 0; term < {}; ++term) {}",
                      std::min(tree::terms_per_lane, divide_up(count, tree::lanes)), each_own_vector());
    source_.line("const idx at = block * {} + term * {} + (k * {} + id) * {};", tree::block, tree::lanes,
                 group_size_, lanes_);
    each_term_vector(
        source_, kernel_, point, "at",
        [&](Printer&, const std::vector<Code>& terms, const Code& is_real) { add_terms(terms, is_real); });
  }

  void add_terms(const std::vector<Code>& terms, const Code& is_real) {
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const ir::Scalar type = kernel_.type_of(kernel_.stores[k]);
      const Code identity{literal_text(type, reduction_.identity())};
      const Code term = printer_.arithmetic(ir::Op::Select, type, type, {is_real, terms[k], identity});
      const Code total{fmt::format("total{}[k]", k), form_};
      source_.line("{} = {};", total.text, combine(type, term, total));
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
        source_.line("{} = {};", lower.text, combine(type, {shared + "[k + upper]", form_}, lower));
      }
      barrier();
    }
    // No barrier follows: only work-item 0 reads the first vector, and only it overwrites it.
    const auto first_item = source_.block("if (id == 0)");
    std::vector<Code> lanes;
    for (int lane = 0; lane < lanes_; ++lane) lanes.push_back({lane_of(shared + "[0]", lane, lanes_)});
    for (int upper = lanes_ / 2; upper > 0; upper /= 2) {
      for (int lane = 0; lane < upper; ++lane)
        lanes[lane] = {combine(type, lanes[lane + upper], lanes[lane])};
    }
    const Register& output = kernel_.outputs[store.output];
    source_.line("const idx at = {} + group;", store.plane * kernel_.plane_size(store));
    source_.line("{}", write_text(output.element, 1,
                                  fmt::format("out{} + {}", store.output, offset_text(output, "at")), true,
                                  lanes[0].text));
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
};

}  // namespace

Geometry lower_tree(Source& source, const Kernel& kernel) { return TreeLowering(source, kernel).run(); }

}  // namespace pinion::kernels
