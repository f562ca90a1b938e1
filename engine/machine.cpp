#include "pinion/machine.hpp"

#include <array>

#include "compiler.hpp"
#include "instance.hpp"
#include "ir/access.hpp"

namespace pinion {

Machine::Machine(std::unique_ptr<engine::Instance> instance) : instance_(std::move(instance)) {}
Machine::Machine(Machine&&) noexcept = default;
Machine& Machine::operator=(Machine&&) noexcept = default;
Machine::~Machine() = default;

engine::Instance& Machine::instance() const {
  if (!instance_) throw Error("this Machine was moved from");
  return *instance_;
}

std::uint64_t Machine::step(std::int64_t count) {
  instance().runner().step(count);
  return steps();
}

void Machine::run() { instance().runner().run(); }

std::uint64_t Machine::stop() {
  instance().runner().stop();
  return steps();
}

bool Machine::running() const { return instance().runner().is_running(); }
void Machine::reset() { instance().runner().reset(); }
std::uint64_t Machine::steps() const { return instance().steps(); }
Array Machine::read(const std::string& name) const { return instance().runner().hold()->read(name); }

Snapshot Machine::snapshot(const std::vector<std::string>& names) const {
  const auto timeline = instance().runner().hold();
  Snapshot taken{timeline->steps()};
  for (const std::string& name : names) taken.fields.emplace(name, timeline->read(name));
  return taken;
}

void Machine::write(const std::string& name, const Array& value) {
  instance().runner().hold()->write(name, value);
}
void Machine::write(const std::string& name, double value) { instance().runner().hold()->write(name, value); }

std::vector<FieldInfo> Machine::fields() const { return engine::fields_of(instance().graph()); }
const DeviceInfo& Machine::device() const { return instance().device(); }
std::uint64_t Machine::device_bytes() const { return instance().plan().total_bytes(); }
int Machine::steps_per_launch() const { return instance().tuner().stride(); }

std::uint64_t Machine::launches() const {
  const auto hold = instance().runner().hold();
  return instance().executor().launches();
}

RuntimeInfo Machine::runtime_info() const {
  const auto hold = instance().runner().hold();
  return instance().executor().info();
}

Machine compile(const Graph& graph, const Options& options) {
  const ir::Dataflow& dataflow = *ir::Access::graph(graph);
  const DeviceInfo device = find_device(options.device);
  plan::Plan plan = compiler::make_plan(dataflow, engine::target_for(device, options.schedules), options);
  Machine machine(std::make_unique<engine::Instance>(dataflow, std::move(plan), device, options,
                                                     engine::TunerSettings{.is_new_plan = true}));
  machine.reset();
  return machine;
}

TuningReport tune(Machine& machine, double seconds) {
  const auto hold = machine.instance().runner().hold();
  return machine.instance().tune(seconds);
}

std::string to_string(Role role) {
  constexpr std::array names = {"state", "parameter", "probe", "sensor"};
  return names.at(static_cast<std::size_t>(role));
}

}  // namespace pinion
