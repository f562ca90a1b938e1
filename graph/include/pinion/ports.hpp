#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "pinion/array.hpp"

namespace pinion {

/// One value of a port, in the memory that the device reads or writes. It lies as in an `Array`, and lasts
/// only as long as the callback that is given it.
class Frame {
 public:
  Frame(FieldType type, std::span<std::byte> bytes, std::uint64_t step)
      : type_(std::move(type)), bytes_(bytes), step_(step) {}

  const FieldType& type() const { return type_; }
  /// The step that shows a sensor's frame, or that computed an actuator's.
  std::uint64_t step() const { return step_; }

  /// `T` is the element's own type, or `std::uint8_t` for colour.
  template <Number T>
  std::span<T> values() {
    return {reinterpret_cast<T*>(bytes_as(*element_of<T>)), bytes_.size() / sizeof(T)};
  }
  template <Number T>
  std::span<const T> values() const {
    return {reinterpret_cast<const T*>(bytes_as(*element_of<T>)), bytes_.size() / sizeof(T)};
  }

  /// Copies in an array of the frame's shape and element type.
  void assign(const Array& array);
  Array to_array() const;

 private:
  std::byte* bytes_as(Element element) const;

  FieldType type_;
  std::span<std::byte> bytes_;
  std::uint64_t step_;
};

/// What a callback remembers between calls, such as a position in a stream. Any of these may be empty.
struct Hooks {
  std::function<void()> reset;                   ///< Called first at each reset.
  std::function<std::string()> save;             ///< Any bytes, for a checkpoint.
  std::function<void(const std::string&)> load;  ///< Returns to what `save` gave.
};

template <class Signature>
struct Callback {
  template <class Function>
    requires std::convertible_to<Function, std::function<Signature>>
  Callback(Function function, Hooks state = {}) : call(std::move(function)), hooks(std::move(state)) {}

  std::function<Signature> call;
  Hooks hooks;
};

/// Fills the whole frame and returns true, or returns false to keep the last one.
using Sensor = Callback<bool(Frame&)>;
using Actuator = Callback<void(const Frame&)>;
using HostOperator = Callback<Array(const std::vector<Array>&)>;

using Binding = std::variant<Sensor, Actuator, HostOperator>;
/// By the full name of each port or host operator.
using Bindings = std::map<std::string, Binding>;

struct SensorTiming {
  /// Fetches each frame a turn early, while the device works.
  bool pipelined = false;
  /// Shows a new frame at each multiple of this step count.
  std::int64_t every = 1;
  /// Holds the machine to this many frames a second; 0 sets no limit.
  double max_rate = 0;
};

struct ActuatorTiming {
  /// Emits each frame a turn late, while the device works.
  bool pipelined = false;
  /// Fires at each multiple of this step count.
  std::int64_t every = 1;
  /// What a pipelined actuator emits at step 0; zeros by default.
  std::optional<Array> initial;
};

}  // namespace pinion
