// What the tuner and the profile ask of an executor.

#include "on_device.hpp"
#include "stopwatch.hpp"

namespace pinion::runtime {

void Executor::OnDevice::race(Site site, std::vector<Entrant>& entrants) {
  std::vector<ProgramRequest> requests;
  for (const Entrant& entrant : entrants) requests.push_back(request_for(*entrant.record));
  const auto programs = try_to_build_aside(**context_, device_info_, requests);
  std::vector<BoundLaunch>& section = sections_[site.section];
  // What it reads must be real, as denormals and NaNs take their own time.
  for (std::size_t k = 0; k < site.launch; ++k) enqueue(section[k], entrants[0].steps, swapped_);
  std::deque<BoundLaunch> bound;
  std::vector<Lap> laps;
  for (std::size_t k = 0; k < entrants.size(); ++k) {
    entrants[k].program = programs[k];
    if (!programs[k]) continue;
    bound.push_back({section[site.launch].launch, site, BoundKernel(*entrants[k].record, *programs[k])});
    const int steps = entrants[k].steps;
    laps.push_back(
        {[this, &launch = bound.back(), steps](bool flag) { enqueue(launch, steps, flag); }, steps});
  }
  const std::vector<double> seconds = time_in_turns(*queue_, laps);
  for (auto next = seconds.begin(); Entrant & entrant : entrants) {
    if (entrant.program) entrant.seconds_per_step = *next++;
  }
}

std::vector<double> Executor::OnDevice::time_steps(const std::vector<int>& counts) {
  std::vector<Lap> laps;
  for (const int steps : counts) {
    const auto rehearse = [this, steps](bool flag) {
      for (BoundLaunch& launch : sections_[section_for(steps)]) enqueue(launch, steps, flag);
    };
    laps.push_back({rehearse, steps});
  }
  return time_in_turns(*queue_, laps);
}

void Executor::OnDevice::change_kernel(std::uint32_t kernel, const BuiltProgram& built,
                                       const std::function<void()>& change_plan) {
  // All that can fail comes first, so that the plan and its programs never differ.
  keep_in_cache(built, device_info_, settings_);
  if (settings_.on_build) settings_.on_build(built.info);
  std::vector<std::pair<BoundLaunch*, BoundKernel>> changes;
  for (std::vector<BoundLaunch>& section : sections_) {
    for (BoundLaunch& bound : section) {
      if (bound.kernel && bound.launch.kernel == kernel)
        changes.emplace_back(&bound, BoundKernel(plan_.kernels[kernel], built));
    }
  }
  change_plan();
  programs_[kernel] = built;
  for (auto& [bound, replacement] : changes) bound->kernel = std::move(replacement);
}

// A queue that keeps times may be slower, so one stands in only meanwhile. Libraries are tied to a queue.
void Executor::OnDevice::record(const std::function<void()>& work, const LaunchTimes& report) {
  queue_->finish();
  Tracked queue(cl::CommandQueue(**context_, device_, CL_QUEUE_PROFILING_ENABLE));
  std::swap(queue_, queue);
  std::unique_ptr<Calls> calls = std::move(calls_);
  const auto put_back = [&] {
    clFinish((*queue_)());
    recorder_.reset();
    calls_ = std::move(calls);
    std::swap(queue_, queue);
  };
  try {
    calls_ =
        std::make_unique<Calls>(context_, *queue_, device_info_,
                                BuildSettings{.cache_directory = settings_.cache_directory}, plan_, graph_);
    recorder_.emplace(**context_, device_info_, *queue_, report);
    work();
    recorder_->report();
  } catch (...) {
    put_back();
    throw;
  }
  put_back();
}

}  // namespace pinion::runtime
