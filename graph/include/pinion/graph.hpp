#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>

#include "pinion/array.hpp"
#include "pinion/field.hpp"

namespace pinion {

/// A network of field operators with feedback. Copies refer to the same graph.
class Graph {
 public:
  Graph();

  /// A state that starts with `fill` at every point. Without a `next` it keeps its value.
  Field state(const std::string& name, const Shape& grid, double fill = 0, Element element = Element::Float32,
              Location at = Location());
  Field state(const std::string& name, std::initializer_list<Integer> grid, double fill = 0,
              Element element = Element::Float32, Location at = Location());
  /// A state that starts from host data, which is kept for `reset`.
  Field state(const std::string& name, const Array& initial, Location at = Location());
  /// A state that starts from a formula, computed on the device. States in it stand for their initial values.
  Field state(const std::string& name, const Field& initial, Location at = Location());

  Field constant(const Array& value, Location at = Location());

  /// A value that `write` changes with no recompiling.
  Field parameter(const std::string& name, const Array& value, Location at = Location());
  Field parameter(const std::string& name, double value, Element element = Element::Float32,
                  Location at = Location());

  /// Each point's index along `axis`, from 0.
  Field coordinate(const Shape& grid, std::size_t axis, Element element = Element::Float32,
                   Location at = Location());

  /// Makes `field` readable by name. It is computed when read, so it costs nothing while stepping.
  Field probe(const std::string& name, const Field& field, Location at = Location());

 private:
  friend struct ir::Access;

  std::shared_ptr<ir::Dataflow> graph_;
};

}  // namespace pinion
