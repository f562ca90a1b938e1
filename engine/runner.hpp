#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "ports/timeline.hpp"
#include "tuning/tuner.hpp"

namespace pinion::engine {

/// Who may use a machine when: one thread at a time, taking turns with its background run.
class Runner {
 public:
  /// Sole use of the timeline, at a whole step.
  class [[nodiscard]] Hold {
   public:
    /// Throws within a callback, where it would wait for itself.
    explicit Hold(Runner& runner);
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { runner_.holder_ = std::thread::id(); }

    ports::Timeline* operator->() const { return &runner_.timeline_; }

   private:
    Runner& runner_;
    std::unique_lock<std::mutex> lock_;
  };

  Runner(ports::Timeline& timeline, Tuner& tuner) : timeline_(timeline), tuner_(tuner) {}
  ~Runner() { halt(); }

  Hold hold() { return Hold(*this); }
  void step(std::int64_t count);
  /// Has `around` make the steps, under the hold and with no tuning.
  void step(std::int64_t count, const std::function<void(const std::function<void()>& stepping)>& around);
  void reset();
  void run();
  void stop();
  bool is_running() const { return is_running_; }

 private:
  bool is_in_callback() const { return holder_ == std::this_thread::get_id(); }
  void refuse_callback() const;
  /// Ends any background run, and returns what it threw. It needs `control_`, or no other thread.
  std::exception_ptr halt();
  void run_until_stopped();

  ports::Timeline& timeline_;
  Tuner& tuner_;

  /// Whoever waits for `use_` holds `queue_`, so the thread that frees `use_` cannot take it straight back.
  std::mutex queue_;
  std::mutex use_;
  std::atomic<bool> is_awaited_ = false;
  std::atomic<std::thread::id> holder_;

  std::mutex control_;
  std::thread background_;
  std::exception_ptr failure_;
  std::atomic<bool> is_running_ = false;
  std::atomic<bool> should_stop_ = false;
};

}  // namespace pinion::engine
