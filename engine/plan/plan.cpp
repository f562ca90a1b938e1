#include "plan.hpp"

#include <fmt/format.h>

#include <array>

namespace pinion::plan {
namespace {

std::vector<std::string> section_titles(const Plan& plan) {
  std::vector<std::string> titles = {"At reset", "Once, and after each write", "Totals, after each write",
                                     "For one step", fmt::format("For up to {} steps", plan.stride_steps)};
  titles.resize(plan.sections.size());
  for (const auto& [id, field] : plan.fields) {
    if (field.section) titles[*field.section] = field.purpose;
  }
  return titles;
}

}  // namespace

std::uint64_t Plan::total_bytes() const {
  std::uint64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes;
  return total;
}

std::set<ir::NodeId> Plan::calls() const {
  std::set<ir::NodeId> nodes;
  for (const Section& section : sections) {
    for (const Launch& launch : section) {
      if (launch.call) nodes.insert(*launch.call);
    }
  }
  return nodes;
}

Place Plan::add_buffer(std::uint64_t bytes, std::string holds) {
  const auto buffer = static_cast<std::uint32_t>(buffers.size());
  buffers.push_back({bytes, std::move(holds)});
  return {buffer, buffer};
}

std::vector<kernels::Register> call_registers(const ir::Dataflow& graph, ir::NodeId call) {
  const ir::Node& node = graph[call];
  std::vector<kernels::Register> registers;
  for (const ir::NodeId operand : node.call->operands)
    registers.push_back(kernels::register_for(graph[operand]));
  registers.push_back(kernels::register_for(node));
  for (const FieldType& type : node.call->later_results)
    registers.push_back(kernels::register_for(type, ir::Layout::Dense));
  return registers;
}

std::string list_launches(const Plan& plan,
                          const std::function<std::string(std::uint32_t)>& describe_kernel) {
  const std::vector<std::string> titles = section_titles(plan);
  std::string text;
  for (std::size_t number = 0; number < plan.sections.size(); ++number) {
    const Section& section = plan.sections[number];
    if (number == Stride && !plan.why_no_stride.empty()) {
      text += fmt::format("Not fused through time: {}\n", plan.why_no_stride);
    }
    if (number == Step && !plan.handovers.empty())
      text += fmt::format("States that take another's buffer, with no copy: {}\n", plan.handovers.size());
    if (section.empty()) continue;
    text += fmt::format("{}: {} launch{}\n", titles[number], section.size(), section.size() == 1 ? "" : "es");
    for (const Launch& launch : section) {
      if (launch.call) {
        text += fmt::format("  {}\n", launch.computes);
        continue;
      }
      text += fmt::format("  kernel {}: {}\n    computes {}\n    ends because {}\n", launch.kernel,
                          describe_kernel(launch.kernel), launch.computes, launch.ends_because);
    }
  }
  return text;
}

std::string list_buffers(const Plan& plan) {
  std::string text =
      fmt::format("Memory: {} in {} buffers\n", byte_size(plan.total_bytes()), plan.buffers.size());
  for (const Buffer& buffer : plan.buffers)
    text += fmt::format("  {:>11}  {}\n", byte_size(buffer.bytes), buffer.holds);
  return text;
}

std::string byte_size(std::uint64_t bytes) {
  constexpr std::array units = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 2, units[unit]);
}

}  // namespace pinion::plan
