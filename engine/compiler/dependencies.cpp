#include "dependencies.hpp"

#define BOOST_ALLOW_DEPRECATED_HEADERS
#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <unordered_map>

namespace pinion::compiler {

/// From each node to each of its inputs.
struct Dependencies::Edges : boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS> {
  using adjacency_list::adjacency_list;
};

Dependencies::Dependencies(const ir::Dataflow& dataflow) : edges_(std::make_unique<Edges>(dataflow.size())) {
  for (ir::NodeId id = 0; id < dataflow.size(); ++id) {
    for (const ir::NodeId input : dataflow[id].inputs()) boost::add_edge(id, input, *edges_);
  }
}

Dependencies::~Dependencies() = default;

std::vector<ir::NodeId> Dependencies::needed_by(const std::vector<ir::NodeId>& roots,
                                                const std::function<bool(ir::NodeId)>& is_leaf) const {
  // A sparse colour map keeps a search's time to the size of what it finds.
  std::unordered_map<std::size_t, boost::default_color_type> colours;
  for (const ir::NodeId root : roots) {
    if (colours.contains(root)) continue;
    boost::depth_first_visit(
        *edges_, root, boost::default_dfs_visitor(), boost::make_assoc_property_map(colours),
        [&](std::size_t id, const Edges&) { return is_leaf(static_cast<ir::NodeId>(id)); });
  }
  std::vector<ir::NodeId> found;
  found.reserve(colours.size());
  for (const auto& [id, colour] : colours) found.push_back(static_cast<ir::NodeId>(id));
  std::ranges::sort(found);
  return found;
}

std::vector<ir::NodeId> Dependencies::consumers(ir::NodeId id) const {
  const auto [first, end] = boost::inv_adjacent_vertices(id, *edges_);
  return {first, end};
}

}  // namespace pinion::compiler
