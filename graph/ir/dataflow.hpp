#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/builder.hpp"
#include "ir/elements.hpp"
#include "ir/expression.hpp"
#include "ir/reduction.hpp"
#include "pinion/array.hpp"
#include "pinion/ops/opencl_kernel.hpp"
#include "pinion/ports.hpp"

namespace pinion::ir {

using NodeId = std::uint32_t;

// Checkpoints hold the values of these enumerations: append only.

enum class Kind : std::uint8_t {
  State,
  Constant,
  Parameter,
  Compute,
  Call,        ///< Computed whole, by a library or a user's kernel.
  Sensor,      ///< Supplied by a port, as is the next.
  HostResult,  ///< Of a host operator.
};

/// What the user takes the stored numbers for.
enum class View : std::uint8_t { Plain, Complex, Color };

/// How a field lies in device memory. Only what a library, a user's kernel or a port touches is not Padded.
enum class Layout : std::uint8_t {
  Padded,       ///< A plane for each tensor element, with rows padded for aligned vectors.
  Dense,        ///< The same with no padding.
  Interleaved,  ///< As in an `Array`.
};

enum class Routine : std::uint8_t {
  /// Unscaled, over some grid axes. Its complex side is Interleaved, and it overwrites a complex operand.
  /// With a second operand it is a filter, which overwrites nothing: the first is transformed, multiplied by
  /// the second, transformed back and scaled. That factor has one plane or all. Beside a real signal it is
  /// Hermitian, and its rows may be longer than the spectrum's.
  Fft,
  /// Operands and result are Dense matrices, or batches of them along a first grid axis.
  Gemm,
  /// Operands and results are Dense.
  UserKernel,
  /// A later result of its one operand, which is a user's kernel.
  Result,
};

struct Call {
  Routine routine = Routine::Fft;
  std::vector<NodeId> operands;
  std::uint32_t axes = 0;  ///< Fft: a bit for each transformed axis.
  bool inverse = false;    ///< Fft.
  /// Result: a position in `later_results`. A filter: an earlier node that gives the same by way of the
  /// spectrum.
  std::uint32_t result = 0;
  std::vector<FieldType> later_results;  ///< UserKernel: all but the first, which is the node itself.
  std::vector<KernelVariant> variants;
  std::optional<std::uint32_t> fastest;  ///< The variant that the machine has settled on.

  bool is_filter() const { return routine == Routine::Fft && operands.size() == 2; }
};

struct Node {
  Kind kind = Kind::Compute;
  FieldType type;  ///< As it is stored.
  View view = View::Plain;
  Layout layout = Layout::Padded;
  std::string name;  ///< A source's own, if it has one, else that of the operator.
  std::string scope;
  std::string file;
  std::uint32_t line = 0;

  /// Compute: the value at each point. Its axes are the grid's, the tensor's, then the reduction's; its loads
  /// name earlier nodes.
  Expression body;
  std::optional<Reduction> reduction;
  std::optional<Call> call;

  std::optional<Array> data;   ///< Constant and Parameter.
  NodeId initial = 0;          ///< State: an earlier node that depends on no state.
  std::optional<NodeId> next;  ///< State: any node.

  bool is_source() const { return kind != Kind::Compute && kind != Kind::Call; }
  /// As the user sees it.
  FieldType field_type() const;
  /// The lengths of the body's axes.
  Shape extents() const { return reduction ? concatenate(type.axes(), reduction->extents) : type.axes(); }
  /// The nodes that the body loads or the call takes, each once.
  std::vector<NodeId> inputs() const;
};

/// In the order of `Binding`.
enum class PortKind : std::uint8_t { Sensor, Actuator, HostOperator };

/// Where a graph meets the host.
struct Port {
  PortKind kind = PortKind::Sensor;
  std::string name;
  NodeId node = 0;  ///< What a sensor or host operator supplies, or an actuator emits. It is Interleaved.
  std::vector<NodeId> operands;  ///< A host operator's.
  bool pipelined = false;
  std::int64_t every = 1;
  double max_rate = 0;
  std::optional<NodeId> initial;  ///< A constant that a pipelined actuator emits first.
};

/// One step of a graph. Nodes come after their inputs; only a state's `next` points forward.
struct Dataflow {
  std::vector<Node> nodes;
  std::map<std::string, NodeId> named;  ///< States, parameters, ports and probes.
  std::vector<Port> ports;              ///< A host operator comes after those that it needs.
  std::optional<NodeId> clock;          ///< The nameless state that counts steps, once something needs it.

  // These are not saved.
  Bindings bindings;
  std::string scope;                                    ///< What new names start with.
  std::map<NodeId, std::pair<NodeId, NodeId>> factors;  ///< Of each complex product of two fields.
  /// For the first nodes, whether they depend on a state or a port.
  std::vector<bool> may_vary;

  const Node& operator[](NodeId id) const { return nodes[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  NodeId add(Node node);

  /// The node that `read(name)` shows. Throws, listing the names, if there is none.
  NodeId readable(const std::string& name) const;
  /// Whether `name` is a source's own, and not a probe's.
  bool is_own_name(const std::string& name) const;
  /// The state or parameter that `write(name)` replaces.
  NodeId writable(const std::string& name) const;
  /// `value` as the node stores it. Throws if it does not fit, with `what` at the start of the message.
  Array fitted(NodeId id, const Array& value, const std::string& what) const;

  /// Whether the node is a state with a rule which may change it.
  bool is_changing_state(NodeId id) const { return nodes[id].next.value_or(id) != id; }
  std::vector<NodeId> changing_states() const;
  /// The nodes that a host may read or write, in order: all that have names, all states, and the operands of
  /// host operators.
  std::vector<NodeId> reachable_from_host() const;
};

/// Gives the value of a load from `source` in a body that `Builder` is writing.
using NodeLoader = std::function<Value(Builder& builder, NodeId source, Scalar type, const Values& indices)>;

/// The node's body with each load replaced.
Expression with_loads(const Node& node, const NodeLoader& loader);
/// Makes the node read `replacement(source)` for each source.
void replace_inputs(Node& node, const std::function<NodeId(NodeId)>& replacement);

/// `number` at every position of `type`.
Array uniform_array(const FieldType& type, double number);
/// The same bytes as another type, which may have more axes than a user's.
Array view(const Array& array, FieldType type);
Array make_array(const FieldType& type, const std::function<void(std::span<std::byte>)>& fill);
/// `value` as an array of `type`, which has the same axes and bytes. Else it throws, as `Dataflow::fitted`.
Array fitted(const FieldType& type, const Array& value, const std::string& what);

/// Throws if `count` is negative.
void check_step_count(std::int64_t count);

/// For example `laplacian (model.cpp:12)` or `'u'`.
std::string describe(const Node& node);
/// For example `the sensor 'camera'`.
std::string describe(const Port& port);

}  // namespace pinion::ir
