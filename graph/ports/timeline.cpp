#include "ports/timeline.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "ir/cone.hpp"
#include "ir/fail.hpp"

namespace pinion::ports {

using ir::PortKind;

namespace {

/// Whether any of `roots` needs one of `sources` in the same step, short of a host operator.
bool needs_any(const ir::Dataflow& graph, const std::vector<ir::NodeId>& roots,
               const std::set<ir::NodeId>& sources) {
  return std::ranges::any_of(ir::cone(graph, roots), [&](ir::NodeId id) { return sources.contains(id); });
}

/// Waits for the stage even when `work` throws, so that no transfer outlives the call.
template <class Work>
void and_finish(Stage& stage, Work work) {
  try {
    work();
  } catch (...) {
    stage.finish();
    throw;
  }
  stage.finish();
}

}  // namespace

void check(const std::vector<SavedPort>& saved, const ir::Dataflow& graph) {
  const auto is_possible = [](const SavedPort& state, const ir::Port& port) {
    const Progress& progress = state.progress;
    const std::size_t slots = port.kind == PortKind::Actuator ? slot_count(port) : 1;
    if (port.kind == PortKind::HostOperator) return progress.frames.empty();
    return progress.frames.size() + (progress.is_due ? 1 : 0) <= slots;
  };
  require(std::ranges::equal(saved, graph.ports, is_possible), "a port has more frames than it can hold");
}

const Hooks& Timeline::Port::hooks() const {
  return std::visit([](const auto& callback) -> const Hooks& { return callback.hooks; }, *binding);
}

Timeline::Timeline(const ir::Dataflow& graph, Stage& stage) : graph_(graph), stage_(stage) {
  for (const ir::Port& port : graph.ports) ports_.push_back({{}, &port, &graph.bindings.at(port.name)});
}

template <class Visit>
void Timeline::each(PortKind kind, Visit visit) {
  for (Port& port : ports_) {
    if (port.description->kind == kind) visit(port);
  }
}

std::size_t Timeline::slot_of(const Port& port, std::size_t number) const {
  return (port.first_slot + number) % slot_count(*port.description);
}

std::span<std::byte> Timeline::waiting_frame(std::size_t port, std::size_t number) {
  return stage_.slot(port, slot_of(ports_[port], number));
}

Frame Timeline::frame(const Port& port, std::size_t number, std::uint64_t step) {
  return {graph_[port.description->node].field_type(), waiting_frame(number_of(port), number), step};
}

void Timeline::drop_oldest(Port& port) const {
  port.frames.erase(port.frames.begin());
  port.first_slot = slot_of(port, 1);
}

std::uint64_t Timeline::steps_to_turn(const Port& port) const {
  return port.description->every - steps_ % port.description->every;
}

void Timeline::fetch(Port& port, std::uint64_t step) {
  if (!port.is_due) return;
  if (const double rate = port.description->max_rate; rate > 0) {
    const auto period = std::chrono::duration<double>(1 / rate);
    port.last_fetch = std::max(std::chrono::steady_clock::now(),
                               port.last_fetch + std::chrono::ceil<std::chrono::nanoseconds>(period));
    std::this_thread::sleep_until(port.last_fetch);
  }
  Frame next = frame(port, 0, step);
  if (std::get<Sensor>(*port.binding).call(next)) port.frames.push_back(step);
  port.is_due = false;
}

void Timeline::show(Port& port) {
  port.is_due = true;
  if (port.frames.empty()) return;
  stage_.show(number_of(port), slot_of(port, 0));
  drop_oldest(port);
}

void Timeline::call(Port& port) {
  if (!port.is_due) return;
  const ir::Port& description = *port.description;
  std::vector<Array> inputs;
  for (const ir::NodeId id : description.operands)
    inputs.push_back(ir::view(stage_.get(id), graph_[id].field_type()));
  if (const Hooks& hooks = port.hooks(); port.before_call) {
    hooks.load(*port.before_call);
  } else if (hooks.save) {
    port.before_call = hooks.save();
  }
  const Array result = std::get<HostOperator>(*port.binding).call(inputs);
  stage_.set(description.node,
             graph_.fitted(description.node, result, "the result of " + ir::describe(description)));
  port.is_due = false;
}

void Timeline::update_host_results(const std::vector<ir::NodeId>& needed_by) {
  std::vector<ir::NodeId> roots = needed_by;
  std::vector<Port*> needed;
  for (auto port = ports_.rbegin(); port != ports_.rend(); ++port) {
    const ir::Port& description = *port->description;
    if (description.kind != PortKind::HostOperator || !port->is_due ||
        !needs_any(graph_, roots, {description.node}))
      continue;
    needed.push_back(&*port);
    roots.insert(roots.end(), description.operands.begin(), description.operands.end());
  }
  for (auto port = needed.rbegin(); port != needed.rend(); ++port) call(**port);
}

void Timeline::settle() {
  // All transfers are under way before any callback takes the host's time.
  each(PortKind::Actuator, [&](Port& port) {
    if (!port.is_due) return;
    update_host_results({port.description->node});
    stage_.capture(number_of(port), slot_of(port, port.frames.size()));
    port.frames.push_back(steps_);
    port.is_due = false;
  });
  each(PortKind::Sensor, [&](Port& port) {
    if (port.description->pipelined) fetch(port, steps_ + steps_to_turn(port));
  });
  each(PortKind::Actuator, [&](Port& port) {
    if (port.frames.size() < slot_count(*port.description)) return;
    std::get<Actuator>(*port.binding).call(frame(port, 0, port.frames[0]));
    drop_oldest(port);
  });
}

void Timeline::finish_reset() {
  if (!is_reset_unfinished_) return;
  for (; ports_reset_ < ports_.size(); ++ports_reset_) {
    Port& port = ports_[ports_reset_];
    if (port.hooks().reset) port.hooks().reset();
    static_cast<Progress&>(port) = {.is_due = true};
  }
  each(PortKind::Sensor, [&](Port& port) { fetch(port, 0); });
  const auto clear_first_frame = [&](Port& port) {
    std::ranges::fill(waiting_frame(number_of(port), 0), std::byte{0});
    port.frames.push_back(0);
  };
  each(PortKind::Sensor, [&](Port& port) {
    if (port.frames.empty()) clear_first_frame(port);
    show(port);
  });
  each(PortKind::Actuator, [&](Port& port) {
    if (port.description->pipelined) clear_first_frame(port);
    if (const auto initial = port.description->initial)
      std::ranges::copy(graph_[*initial].data->bytes(), waiting_frame(number_of(port), 0).begin());
  });
  stage_.initialise();
  is_reset_unfinished_ = false;
}

void Timeline::reset() {
  steps_ = 0;
  is_reset_unfinished_ = true;
  ports_reset_ = 0;
  step(0);
}

void Timeline::take_turn(std::uint64_t count) {
  const auto is_turn = [&](const Port& port) { return steps_to_turn(port) == count; };
  each(PortKind::HostOperator, [&](Port& port) { call(port); });
  each(PortKind::Sensor, [&](Port& port) {
    if (is_turn(port)) fetch(port, steps_ + count);
  });
  stage_.advance(count);
  for (Port& port : ports_) {
    if (!is_turn(port)) continue;
    if (port.description->kind == PortKind::Sensor) show(port);
    port.is_due = true;
    port.before_call.reset();
  }
  steps_ += count;
}

void Timeline::step(std::int64_t count, const std::function<bool()>& should_end) {
  ir::check_step_count(count);
  and_finish(stage_, [&] {
    finish_reset();
    settle();
    for (auto left = static_cast<std::uint64_t>(count); left > 0;) {
      std::uint64_t now = left;
      for (const Port& port : ports_) now = std::min(now, steps_to_turn(port));
      take_turn(now);
      left -= now;
      settle();
      if (should_end && should_end()) return;
    }
  });
}

Array Timeline::read(const std::string& name) {
  const ir::NodeId id = graph_.readable(name);
  finish_reset();
  update_host_results({id});
  return ir::view(stage_.get(id), graph_[id].field_type());
}

void Timeline::write(const std::string& name, const Array& value) {
  const ir::NodeId id = graph_.writable(name);
  const Array fitted = graph_.fitted(id, value, "write to '" + name + "'");
  finish_reset();
  stage_.set(id, fitted);
  std::set<ir::NodeId> changed = {id};
  each(PortKind::HostOperator, [&](Port& port) {
    if (!needs_any(graph_, port.description->operands, changed)) return;
    port.is_due = true;
    changed.insert(port.description->node);
  });
}

void Timeline::write(const std::string& name, double value) {
  write(name, ir::uniform_array(graph_[graph_.writable(name)].field_type(), value));
}

std::vector<SavedPort> Timeline::save() {
  finish_reset();
  std::vector<SavedPort> saved;
  for (const Port& port : ports_)
    saved.push_back({port, port.hooks().save ? std::optional(port.hooks().save()) : std::nullopt});
  return saved;
}

void Timeline::resume(std::uint64_t steps, const std::vector<SavedPort>& saved) {
  steps_ = steps;
  for (Port& port : ports_) {
    const auto& [progress, own_state] = saved[number_of(port)];
    if ((own_state || progress.before_call) && !port.hooks().load) {
      fail("{} saved a state of its own, and its binding has no load hook to take it",
           ir::describe(*port.description));
    }
    if (own_state) port.hooks().load(*own_state);
    static_cast<Progress&>(port) = progress;
  }
}

}  // namespace pinion::ports
