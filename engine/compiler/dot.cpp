#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <iterator>

#include "ir/access.hpp"
#include "pinion/compiler_options.hpp"

namespace pinion {
namespace {

/// Graphviz reads backslash escapes and HTML entities even in a quoted label.
std::string escaped(std::string text) {
  boost::replace_all(text, "&", "&amp;");
  boost::replace_all(text, "\\", "\\\\");
  boost::replace_all(text, "\"", "\\\"");
  return text;
}

}  // namespace

std::string to_dot(const Graph& graph) {
  const ir::Dataflow& dataflow = *ir::Access::graph(graph);
  std::string text = "digraph pinion {\n";
  const auto out = std::back_inserter(text);
  for (ir::NodeId id = 0; id < dataflow.size(); ++id) {
    const ir::Node& node = dataflow[id];
    fmt::format_to(out, "  n{} [label=\"{}\\n{}\", shape={}];\n", id, escaped(ir::describe(node)),
                   to_string(node.field_type()), node.is_source() ? "box" : "ellipse");
    for (const ir::NodeId input : node.inputs()) fmt::format_to(out, "  n{} -> n{};\n", input, id);
    if (node.kind == ir::Kind::State)
      fmt::format_to(out, "  n{} -> n{} [style=dotted, label=initial];\n", node.initial, id);
    if (node.next)
      fmt::format_to(out, "  n{} -> n{} [style=dashed, label=next, constraint=false];\n", *node.next, id);
  }
  for (const ir::Port& port : dataflow.ports) {
    for (const ir::NodeId operand : port.operands) fmt::format_to(out, "  n{} -> n{};\n", operand, port.node);
  }
  for (std::size_t probe = 0; const auto& [name, id] : dataflow.named) {
    if (dataflow.is_own_name(name)) continue;
    fmt::format_to(out, "  p{0} [label=\"{1}\", shape=note];\n  n{2} -> p{0};\n", probe++, escaped(name), id);
  }
  return text + "}\n";
}

}  // namespace pinion
