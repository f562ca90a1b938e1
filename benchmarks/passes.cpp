#include "passes.hpp"

#include "compiler.hpp"
#include "instance.hpp"
#include "ir/access.hpp"
#include "timing.hpp"

namespace pinion::bench {
namespace {

Field new_state(Graph& g, int number = 0) { return g.state("u" + std::to_string(number), {256, 256}, 1); }

/// No two are equal, so that no operators can be merged.
double weight(int number) { return 1.0 / (number + 3); }

void pointwise_chain(Graph& g, int operators) {
  const Field u = new_state(g);
  Field x = u;
  for (int k = 0; k < operators / 2; ++k) x = weight(k) * x + u;
  u.next(x);
}

template <int... Sides>
void stencil_chain(Graph& g, int operators) {
  const Field u = g.state("u", {Sides...}, 1);
  Field x = u;
  for (int k = 0; k < operators / 3; ++k) x += weight(k) * laplacian(x, Border::Clamp);
  u.next(x);
}

void independent_states(Graph& g, int operators) {
  for (int k = 0; k < operators / 3; ++k) {
    const Field u = new_state(g, k);
    u.next(u + weight(k) * laplacian(u, Border::Clamp));
  }
}

void wide_sum(Graph& g, int operators) {
  const Field u = new_state(g);
  Field total = u;
  for (int k = 1; k <= operators / 2; ++k) total += weight(k) * new_state(g, k);
  u.next(total);
}

}  // namespace

std::vector<GraphFamily> graph_families() {
  return {{"pointwise chain", pointwise_chain},
          {"stencil chain", stencil_chain<2048, 2048>},
          {"3-D stencil chain", stencil_chain<256, 256, 256>},
          {"independent states", independent_states},
          {"wide sum", wide_sum}};
}

nlohmann::json measure_passes(const GraphFamily& family, const Options& options) {
  constexpr double patience = 3;
  const plan::Target target = engine::target_for(find_device(options.device), options.schedules);
  nlohmann::json row;
  for (const int operators : {1'000, 10'000, 100'000}) {
    Graph g;
    family.build(g, operators);
    const double seconds = seconds_of([&] { compiler::make_plan(*ir::Access::graph(g), target, options); });
    row["operators"].push_back(operators);
    row["seconds"].push_back(seconds);
    if (seconds > patience) break;
  }
  return row;
}

}  // namespace pinion::bench
