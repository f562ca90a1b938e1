#include "loops/reference.hpp"

#include "loops/loops.hpp"

namespace pinion::bench {

Reference reference_for(const std::string& model) {
  static const std::map<std::string, Reference> references = {
      {"heat", {loops::heat}},
      {"gray_scott", {loops::gray_scott}},
      {"wave", {loops::wave}},
      {"d2q9", {loops::lattice_boltzmann_2d}},
      {"d3q19", {loops::lattice_boltzmann_3d}},
      {"total_variation", {loops::total_variation}},
      {"harris", {loops::harris}},
      {"shallow_water", {loops::shallow_water}},
      {"cahn_hilliard", {loops::cahn_hilliard}},
      {"varying_heat", {loops::varying_heat}},
      {"conjugate_gradient", {loops::conjugate_gradient, false}},  // Its sums take another order.
      {"pyramid", {loops::pyramid, false}},                        // So do its filters.
      {"maxwell", {loops::maxwell, false}},                        // Each device has its own sine.
      {"lenia", {loops::lenia, false, false}}};
  return references.at(model);
}

}  // namespace pinion::bench
