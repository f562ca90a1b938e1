#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "pinion/array.hpp"
#include "pinion/field.hpp"
#include "pinion/ports.hpp"

namespace pinion {

/// While it lives, new names in its graph start with its own and a slash.
class [[nodiscard]] Scope {
 public:
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  friend class Graph;
  Scope(std::shared_ptr<ir::Dataflow> graph, const std::string& name);

  std::shared_ptr<ir::Dataflow> graph_;
  std::string outer_;
};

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
  /// `value` at every position of `type`. It takes no memory.
  Field full(const FieldType& type, double value = 0, Location at = Location());

  /// A value that `write` changes with no recompiling.
  Field parameter(const std::string& name, const Array& value, Location at = Location());
  Field parameter(const std::string& name, double value, Element element = Element::Float32,
                  Location at = Location());

  /// Each point's index along `axis`, from 0.
  Field coordinate(const Shape& grid, std::size_t axis, Element element = Element::Float32,
                   Location at = Location());
  /// The count of steps since step 0, as a 0-D field. As an int32 it wraps round after 2^31.
  Field step_number(Element element = Element::Int32, Location at = Location());

  /// Fresh noise in [0, 1) each step: a pure function of the seed, the step and the position.
  Field uniform(const Shape& grid, std::uint64_t seed, Element element = Element::Float32,
                const Shape& tensor = {}, Location at = Location());
  /// The same with mean 0 and variance 1.
  Field normal(const Shape& grid, std::uint64_t seed, Element element = Element::Float32,
               const Shape& tensor = {}, Location at = Location());

  /// Gives a field's value from its indices: an int32 field for each axis. `gather` loads at formulas of
  /// them.
  using Formula = std::function<Field(const std::vector<Field>& indices)>;
  /// A user's operator. It fuses, and is saved, like any other.
  Field compute(const Shape& grid, const Formula& formula, Location at = Location());
  Field compute(const Shape& grid, const Shape& tensor, const Formula& formula, Location at = Location());

  /// A field that the host supplies.
  Field sensor(const std::string& name, const FieldType& type, const Sensor& sensor,
               const SensorTiming& timing = {}, Location at = Location());
  /// Hands `field` to the host.
  void actuator(const std::string& name, const Field& field, const Actuator& actuator,
                const ActuatorTiming& timing = {}, Location at = Location());
  /// A C++ function of `inputs`, called once in each step, which returns an array of `type`.
  Field host_operator(const std::string& name, const std::vector<Field>& inputs, const FieldType& type,
                      const HostOperator& function, Location at = Location());

  /// Makes `field` readable by name. It is computed when read, so it costs nothing while stepping.
  Field probe(const std::string& name, const Field& field, Location at = Location());

  Scope scope(const std::string& name, Location at = Location());

 private:
  friend struct ir::Access;

  std::shared_ptr<ir::Dataflow> graph_;
};

}  // namespace pinion
