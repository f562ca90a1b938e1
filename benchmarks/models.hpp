#pragma once

#include <pinion/pinion.hpp>
#include <string>
#include <vector>

namespace pinion::bench {

/// A field of a model. It starts from pseudo-random values between `low` and `high`.
struct Input {
  std::string name;
  float low = 0.2F;
  float high = 0.5F;
  int stream = -1;  ///< Inputs of one stream share their values. By default each has its own.
  /// Takes the place of the pseudo-random values.
  Field (*formula)(Graph& g, const Shape& grid) = nullptr;
};

/// A model as a user would write it, for any grid of its rank.
struct Model {
  std::string name;
  std::vector<Input> states;
  std::vector<Input> constants;
  /// Gives the states their rules. `fields` holds the states, then the constants.
  void (*feed_back)(Graph& g, const std::vector<Field>& fields, Border border);
  /// The fewest fields that a step must read and write if steps are not fused; 0 if that bounds nothing.
  int fields_moved = 0;
  Element element = Element::Float32;

  /// The states, then the constants.
  std::vector<Input> inputs() const;
};

const Model& model_named(const std::string& name);

/// The model with its initial values as formulas, so that nothing is uploaded. The constants are states
/// without a rule, so that they are data to be read, as they are for the peers.
Graph graph_of(const Model& model, const Shape& grid, Border border);

}  // namespace pinion::bench
