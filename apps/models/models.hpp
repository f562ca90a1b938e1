#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "pinion/graph.hpp"

namespace pinion::app {

/// What a model starts from. `input`, if there is one, is a float32 field on `grid`.
struct Start {
  Shape grid;
  std::optional<Array> input;
};

Graph heat(const Start& start);
Graph gray_scott(const Start& start);
Graph life(const Start& start);

struct Model {
  std::string_view name;
  Graph (*build)(const Start&);
};

inline constexpr std::array models{Model{"heat", heat}, Model{"gray-scott", gray_scott}, Model{"life", life}};

}  // namespace pinion::app
