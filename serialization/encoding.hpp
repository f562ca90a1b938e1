#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "plan.hpp"
#include "ports/timeline.hpp"

namespace pinion::serialization {

/// The lasting part of a checkpoint, but for its arrays.
struct Manifest {
  std::string release;
  std::string device;
  std::uint64_t steps = 0;
  ir::Dataflow graph;
  std::vector<ports::SavedPort> ports;  ///< One for each of the graph's.
};

std::string encode(const Manifest& manifest);
std::string encode(const plan::Plan& plan);

// These check all that they return, and allocate in proportion to `bytes`.

Manifest decode_manifest(const std::string& bytes, std::uint32_t format);
/// Nothing if the records are those of a release that wrote or meant them differently.
std::optional<plan::Plan> decode_plan(const std::string& bytes, const ir::Dataflow& graph);

}  // namespace pinion::serialization
