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
Graph wave3d(const Start& start);
Graph lenia(const Start& start);
Graph tv_denoise(const Start& start);
Graph harris(const Start& start);
Graph optical_flow(const Start& start);
Graph poisson(const Start& start);
Graph cavity(const Start& start);

struct Model {
  std::string_view name;
  Graph (*build)(const Start&);
  std::int64_t side = 512;  ///< Of the default grid.
  std::size_t rank = 2;
  bool takes_input = true;
};

inline constexpr std::array models{
    Model{"heat", heat},
    Model{"gray-scott", gray_scott},
    Model{"life", life},
    Model{.name = "wave3d", .build = wave3d, .side = 128, .rank = 3},
    Model{.name = "lenia", .build = lenia, .side = 256},
    Model{"tv-denoise", tv_denoise},
    Model{"harris", harris},
    Model{.name = "optical-flow", .build = optical_flow, .side = 256},
    Model{.name = "poisson", .build = poisson, .side = 256},
    Model{.name = "cavity", .build = cavity, .side = 256, .takes_input = false},
};

}  // namespace pinion::app
