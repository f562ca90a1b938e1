#include "stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "pinion/checkpoint.hpp"
#include "progress.hpp"
#include "room_to_save.hpp"

namespace pinion::app {
namespace {

/// Steps in chunks that are long enough to hide the wait at their end, and short enough to show progress.
class Pacer {
 public:
  explicit Pacer(Machine& machine) : machine_(machine), chunk_(machine.steps_per_launch()) {}

  void step_towards(std::uint64_t stop) {
    const std::uint64_t count = std::min(chunk_, stop - machine_.steps());
    const auto start = std::chrono::steady_clock::now();
    machine_.step(static_cast<std::int64_t>(count));
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (count < chunk_) return;  // A remainder says little about the speed.

    // Growth is bounded because a short chunk's time is mostly noise.
    const double growth = std::min(chunk_seconds / taken.count(), max_growth);
    const std::uint64_t launch = machine_.steps_per_launch();
    const auto steps = static_cast<std::uint64_t>(std::min(growth * static_cast<double>(chunk_), max_chunk));
    chunk_ = std::max(launch, steps - steps % launch);
  }

 private:
  static constexpr double chunk_seconds = 0.2;
  static constexpr double max_growth = 8;
  static constexpr double max_chunk = 0x1p62;

  Machine& machine_;
  std::uint64_t chunk_;
};

/// The next step at which to save, or else the last.
std::uint64_t next_stop(std::uint64_t now, std::uint64_t until, const Saving& saving) {
  return saving.every ? std::min(until, now - now % *saving.every + *saving.every) : until;
}

void print_outcome(const Machine& machine, const Saving& saving) {
  fmt::print("step {} on {}\n", machine.steps(), machine.device().name);
  for (const FieldInfo& field : machine.fields()) {
    if (field.role == Role::Probe && field.type.count() == 1) {
      fmt::print("{} = {:.9g}\n", field.name, machine.read(field.name).at(0));
    }
  }
  if (saving.checkpoint) fmt::print("saved {}\n", saving.checkpoint->string());
}

}  // namespace

void step_until(Machine& machine, std::uint64_t until, const Saving& saving) {
  if (saving.checkpoint) expect_room_to_save(machine, *saving.checkpoint);
  Progress progress(machine.steps(), until);
  Pacer pacer(machine);
  do {
    const std::uint64_t stop = next_stop(machine.steps(), until, saving);
    while (machine.steps() < stop) {
      pacer.step_towards(stop);
      progress.show(machine.steps());
    }
    if (saving.checkpoint) save(machine, *saving.checkpoint);
  } while (machine.steps() < until);
  print_outcome(machine, saving);
}

}  // namespace pinion::app
