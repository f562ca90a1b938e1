#pragma once

#include "ir/dataflow.hpp"

namespace pinion::ir {

/// A filter transforms its signal itself. Where a step needs that spectrum for something else too, this puts
/// the node that reads the spectrum in the filter's place, so that it is computed once. It changes rounding,
/// so it is no pass, and it counts only what the states need: no probe can change a result.
Dataflow with_shared_spectra(Dataflow graph);

}  // namespace pinion::ir
