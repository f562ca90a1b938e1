#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lowering/printer.hpp"

namespace pinion::kernels {

/// Defines the indices, in `extents`, of the row-major position `flat`.
std::vector<Code> split_position(Source& source, const std::string& flat, const Shape& extents);

/// The text for the number of the work-group, among `groups`, in the order of the schedule.
std::string group_number(const Schedule& schedule, std::int64_t groups);

/// The axes of `shape` but its last.
Shape leading_axes(const Shape& shape);

/// Prints the costly values that are the same at every point. It comes before any `print_body`.
void print_invariants(Source& source, const Kernel& kernel);

/// Prints the whole body and returns its results.
std::vector<Code> print_body(Printer& printer, const Kernel& kernel, const std::vector<Code>& axes);

/// Asks for what lies two rows below `row` and `x`. A long body fills a CPU's window of instructions before
/// it reaches those misses.
void prefetch_rows(Source& source, const Kernel& kernel);

/// What a vector that would pass the end of its axis holds.
enum class Tail : std::uint8_t {
  StepsBack,    ///< The axis's last whole vector, which needs no gathers.
  RepeatsLast,  ///< Its own positions, and the last one again in the lanes beyond.
};

/// Writes code for the vector whose lane 0 is at `x` on `axis`, where x is a multiple of the width and below
/// `end`. `emit` is called for up to two branches, with the axis's code: whole vectors in the interior, which
/// need no border logic, and the rest. `is_whole` is false if the branch may meet a tail.
void branch_on_vector(Source& source, const Kernel& kernel, std::size_t axis, std::int64_t end, Tail tail,
                      const std::function<void(Printer&, const Code& x, bool is_whole)>& emit);

/// Prints the vector of a reduction's terms that starts `at` a position in the rows of `ir::tree`, if there
/// is one. `axes` are the domain's. `emit` gets the body's results, and which lanes hold terms and not
/// padding.
void each_term_vector(Source& source, const Kernel& kernel, std::vector<Code> axes, const std::string& at,
                      const std::function<void(Printer&, const std::vector<Code>&, const Code&)>& emit);

}  // namespace pinion::kernels
