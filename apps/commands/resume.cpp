#include <fmt/format.h>

#include "commands/commands.hpp"
#include "pinion/checkpoint.hpp"

namespace pinion::app {

void resume_run(const ResumeRequest& request, const std::string& device) {
  Machine machine = restore(request.file, RestoreOptions{options_for(device, request.tuning), request.trust});
  if (machine.steps() >= static_cast<std::uint64_t>(request.until)) {
    fmt::print("{} is already at step {}; nothing to do\n", request.file.string(), machine.steps());
    return;
  }
  tune_as_asked(machine, request.tuning);
  step_until(machine, request.until, {request.file, request.every});
}

}  // namespace pinion::app
