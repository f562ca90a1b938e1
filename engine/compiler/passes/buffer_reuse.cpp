#include <algorithm>

#include "passes/passes.hpp"

namespace pinion::compiler {
namespace {

using plan::Place;

/// Hands out storage within one section, by best fit.
class Pool {
 public:
  /// `shared` are the temporaries that earlier sections made; this one adds its own.
  Pool(plan::Plan& plan, std::set<std::uint32_t>& shared) : plan_(plan), shared_(shared) {
    for (const std::uint32_t buffer : shared) release({buffer, buffer});
  }

  void release(Place place) { free_.emplace(plan_.buffers[place.buffer].bytes, place); }

  Place take(std::uint32_t wanted) {
    auto fit = free_.lower_bound(plan_.buffers[wanted].bytes);
    if (fit == free_.end()) {
      // Growing a temporary costs less than adding one.
      const auto growable = std::find_if(free_.rbegin(), free_.rend(), [&](const auto& entry) {
        return shared_.contains(entry.second.buffer);
      });
      if (growable == free_.rend()) {
        shared_.insert(wanted);
        return {wanted, wanted};
      }
      fit = std::prev(growable.base());
      plan_.buffers[fit->second.buffer] = plan_.buffers[wanted];
    }
    return free_.extract(fit).mapped();
  }

 private:
  plan::Plan& plan_;
  std::set<std::uint32_t>& shared_;
  std::multimap<std::uint64_t, Place> free_;
};

}  // namespace

void reuse_buffers(Compilation& compilation) {
  plan::Plan& plan = compilation.plan;
  std::multimap<std::uint64_t, Place, std::greater<>> spares;
  for (const NodeId state : compilation.graph.changing_states()) {
    const Place spare = compilation.home(state).spare();
    spares.emplace(plan.buffers[spare.buffer].bytes, spare);
  }
  std::map<std::uint32_t, Place*> probe_results;
  for (auto& [id, field] : plan.fields) {
    if (field.section) probe_results[field.place.buffer] = &field.place;
  }

  std::set<std::uint32_t> shared;
  for (std::size_t number = 0; number < plan.sections.size(); ++number) {
    plan::Section& section = plan.sections[number];
    std::map<std::uint32_t, const plan::Launch*> last_use;
    for (const plan::Launch& launch : section) {
      for (const Place& place : launch.arguments) last_use[place.buffer] = &launch;
    }
    Pool pool(plan, shared);
    if (number != plan::Step &&
        number != plan::Stride) {  // Between steps a state's other copy holds nothing.
      auto spare = spares.begin();
      for (std::size_t k = 0; k < std::min(spares.size(), last_use.size()); ++k)
        pool.release(spare++->second);
    }
    std::map<std::uint32_t, Place> assigned;
    for (plan::Launch& launch : section) {
      std::set<Place> finished;
      for (Place& place : launch.arguments) {
        const std::uint32_t buffer = place.buffer;
        if (!compilation.temporaries.contains(buffer)) continue;
        if (!assigned.contains(buffer)) assigned[buffer] = pool.take(buffer);
        place = assigned.at(buffer);
        if (probe_results.contains(buffer)) {
          *probe_results.at(buffer) = place;
        } else if (last_use.at(buffer) == &launch) {
          finished.insert(place);
        }
      }
      for (const Place& place : finished) pool.release(place);
    }
  }
  compilation.drop_unused();
}

}  // namespace pinion::compiler
