#include "ir/check.hpp"
#include "ops/support/call.hpp"

namespace pinion {

std::vector<Field> opencl_kernel(const std::vector<Field>& inputs, const std::vector<FieldType>& outputs,
                                 const std::vector<KernelVariant>& variants, Location at) {
  const ops::Call call("opencl_kernel", {inputs.begin(), inputs.end()}, at);
  if (outputs.empty() || variants.empty()) call.refuse("at least one output and one variant", "none");
  for (const KernelVariant& variant : variants) {
    if (const auto rule = ir::unmet_rule(variant)) {
      call.refuse(*rule, fmt::format("'{}' with work-items {} in groups of {}", variant.function,
                                     to_string(variant.work_items), to_string(variant.group)));
    }
  }
  ir::Call routine{.routine = ir::Routine::UserKernel, .variants = variants};
  for (const FieldType& type : outputs) {
    call.expect_sound(type);
    if (&type != outputs.data()) routine.later_results.push_back(ir::stored_type(type));
  }
  for (const Field& x : inputs) routine.operands.push_back(ir::Access::node(call.copy(x, ir::Layout::Dense)));

  std::vector<Field> results;
  for (const FieldType& type : outputs) {
    ir::Node node = call.node(ir::Kind::Call, type);
    node.layout = ir::Layout::Dense;
    node.call = results.empty() ? routine
                                : ir::Call{.routine = ir::Routine::Result,
                                           .operands = {ir::Access::node(results[0])},
                                           .result = static_cast<std::uint32_t>(results.size() - 1)};
    results.push_back(call.add(std::move(node)));
  }
  for (Field& result : results) result = call.copy(result);
  return results;
}

}  // namespace pinion
