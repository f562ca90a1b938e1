#include "names.hpp"

#include "ir/limits.hpp"

namespace pinion {
namespace {

std::string scoped_name(const ops::Call& call, const ir::Dataflow& graph, const std::string& name) {
  std::string whole = graph.scope + name;
  if (name.empty() || !ir::is_sound_name(whole)) {
    call.refuse(fmt::format("a name of 1 to {} bytes with no control characters", ir::max_name_bytes),
                fmt::format("one of {} bytes{}", name.size(),
                            graph.scope.empty() ? "" : " in the scope '" + graph.scope + "'"));
  }
  return whole;
}

}  // namespace

std::string new_name(const ops::Call& call, const ir::Dataflow& graph, const std::string& name) {
  std::string whole = scoped_name(call, graph, name);
  if (graph.named.contains(whole)) call.refuse("a name that is not yet in use", "'" + whole + "'");
  return whole;
}

Field named_source(const ops::Call& call, ir::Dataflow& graph, ir::Kind kind, const std::string& name,
                   const FieldType& type) {
  call.expect_sound(type);
  ir::Node node = call.node(kind, type);
  node.name = new_name(call, graph, name);
  graph.named.emplace(node.name, graph.size());
  return call.add(std::move(node));
}

Scope::Scope(std::shared_ptr<ir::Dataflow> graph, const std::string& name)
    : graph_(std::move(graph)), outer_(std::exchange(graph_->scope, name + "/")) {}

Scope::~Scope() { graph_->scope = outer_; }

Scope Graph::scope(const std::string& name, Location at) {
  return {graph_, scoped_name(ops::Call("scope", {}, at, graph_), *graph_, name)};
}

}  // namespace pinion
