#pragma once

#include <memory>
#include <utility>

#include "ir/dataflow.hpp"
#include "pinion/graph.hpp"

namespace pinion::ir {

/// The way from the public handles to the IR behind them.
struct Access {
  static const std::shared_ptr<Dataflow>& graph(const Graph& graph) { return graph.graph_; }
  static const std::shared_ptr<Dataflow>& graph(const Field& field) { return field.graph_; }
  static NodeId node(const Field& field) { return field.node_; }

  static Field field(std::shared_ptr<Dataflow> graph, NodeId node) {
    Field field;
    field.graph_ = std::move(graph);
    field.node_ = node;
    return field;
  }

  static Graph owner(const Field& field) {
    Graph graph;
    graph.graph_ = field.graph_;
    return graph;
  }

  static Array view(Array array, FieldType type) {
    array.type_ = std::move(type);
    return array;
  }
};

/// It lasts until the next node is added.
inline Node& node_of(const Field& field) { return Access::graph(field)->nodes[Access::node(field)]; }

}  // namespace pinion::ir
