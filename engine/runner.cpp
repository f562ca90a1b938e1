#include "runner.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace pinion::engine {
namespace {

/// Long enough to hide the wait at its end, short enough that a reader hardly notices.
constexpr std::chrono::milliseconds turn_length{10};
constexpr std::int64_t most_strides_a_turn = 1 << 16;

void rethrow(const std::exception_ptr& failure) {
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

Runner::Hold::Hold(Runner& runner) : runner_(runner) {
  runner.refuse_callback();
  const std::scoped_lock next_in_line(runner.queue_);
  runner.is_awaited_ = true;
  lock_ = std::unique_lock(runner.use_);
  runner.is_awaited_ = false;
  runner.holder_ = std::this_thread::get_id();
}

void Runner::refuse_callback() const {
  if (is_in_callback())
    throw Error("a callback may call only steps(), running() and stop() on its own machine");
}

std::exception_ptr Runner::halt() {
  if (background_.joinable()) {
    should_stop_ = true;
    background_.join();
  }
  return std::exchange(failure_, nullptr);
}

void Runner::step(std::int64_t count) {
  step(count, [&](const std::function<void()>& stepping) { tuner_.during(count, false, stepping); });
}

void Runner::step(std::int64_t count, const std::function<void(const std::function<void()>&)>& around) {
  refuse_callback();
  const std::scoped_lock lock(control_);
  if (is_running_) throw Error("step: the machine is running; stop it first");
  rethrow(halt());
  const Hold timeline = hold();
  should_stop_ = false;
  around([&] { timeline_.step(count, [this] { return should_stop_.load(); }); });
}

void Runner::reset() {
  refuse_callback();
  const std::scoped_lock lock(control_);
  halt();
  hold()->reset();
}

void Runner::run() {
  refuse_callback();
  const std::scoped_lock lock(control_);
  if (is_running_ && !should_stop_) return;
  rethrow(halt());
  should_stop_ = false;
  is_running_ = true;
  background_ = std::thread([this] {
    try {
      run_until_stopped();
    } catch (...) {
      failure_ = std::current_exception();
    }
    is_running_ = false;
  });
}

void Runner::run_until_stopped() {
  for (std::int64_t strides = 1; !should_stop_;) {
    const Hold timeline = hold();
    const auto start = std::chrono::steady_clock::now();
    const std::int64_t count = strides * tuner_.stride();
    const std::uint64_t end = timeline->steps() + count;
    tuner_.during(count, true,
                  [&] { timeline->step(count, [this] { return should_stop_ || is_awaited_; }); });
    if (timeline->steps() != end) continue;
    const bool was_short = std::chrono::steady_clock::now() - start < turn_length;
    strides = std::clamp<std::int64_t>(was_short ? 2 * strides : strides / 2, 1, most_strides_a_turn);
  }
}

void Runner::stop() {
  if (is_in_callback()) {
    should_stop_ = true;
    return;
  }
  const std::scoped_lock lock(control_);
  rethrow(halt());
}

}  // namespace pinion::engine
