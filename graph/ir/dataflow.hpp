#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/builder.hpp"
#include "ir/expression.hpp"
#include "ir/reduction.hpp"
#include "pinion/array.hpp"

namespace pinion::ir {

using NodeId = std::uint32_t;

/// Checkpoints hold these values: append only.
enum class Kind : std::uint8_t { State, Constant, Parameter, Compute };

struct Node {
  Kind kind = Kind::Compute;
  FieldType type;
  std::string name;  ///< A state's or parameter's own, else that of the operator.
  std::string file;
  std::uint32_t line = 0;

  /// Compute: the value at each point. Its axes are the grid's, the tensor's, then the reduction's; its loads
  /// name earlier nodes.
  Expression body;
  std::optional<Reduction> reduction;

  std::optional<Array> data;   ///< Constant and Parameter.
  NodeId initial = 0;          ///< State: an earlier node that depends on no state.
  std::optional<NodeId> next;  ///< State: any node.

  /// The lengths of the body's axes.
  Shape extents() const { return reduction ? concatenate(type.axes(), reduction->extents) : type.axes(); }
  /// The nodes that the body loads, each once.
  std::vector<NodeId> inputs() const;
};

/// One step of a graph. Nodes come after their inputs; only a state's `next` points forward.
struct Dataflow {
  std::vector<Node> nodes;
  std::map<std::string, NodeId> named;  ///< States, parameters and probes.

  const Node& operator[](NodeId id) const { return nodes[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  NodeId add(Node node);

  /// The node that `read(name)` shows. Throws, listing the names, if there is none.
  NodeId readable(const std::string& name) const;
  /// Whether `name` is a state's or a parameter's own, and not a probe's.
  bool is_writable(const std::string& name) const;
  /// The state or parameter that `write(name)` replaces.
  NodeId writable(const std::string& name) const;
  /// `value` as the type of the state or parameter `name`. Throws if it does not fit.
  Array fitted(const std::string& name, const Array& value) const;

  /// Whether the node is a state with a rule which may change it.
  bool is_changing_state(NodeId id) const { return nodes[id].next.value_or(id) != id; }
  std::vector<NodeId> changing_states() const;
};

/// Gives the value of a load from `source` in a body that `Builder` is writing.
using NodeLoader = std::function<Value(Builder& builder, NodeId source, Scalar type, const Values& indices)>;

/// The node's body with each load replaced.
Expression with_loads(const Node& node, const NodeLoader& loader);
/// The node's body, loading `replacement(source)` for each source.
Expression with_sources(const Node& node, const std::function<NodeId(NodeId)>& replacement);

/// `number` at every position of `type`.
Array uniform_array(const FieldType& type, double number);

/// Throws if `count` is negative.
void check_step_count(std::int64_t count);

/// For example `laplacian (model.cpp:12)` or `'u'`.
std::string describe(const Node& node);

}  // namespace pinion::ir
