#include "pinion/checkpoint.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "atomic_file.hpp"
#include "blocks.hpp"
#include "compiler.hpp"
#include "encoding.hpp"
#include "instance.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "lowering/lower.hpp"

namespace pinion {
namespace {

using serialization::BlockReader;
using serialization::Manifest;

struct SavedArray {
  ir::NodeId node;
  /// For a frame that waits at a port: the port, and the frame's place in line.
  std::optional<std::pair<std::size_t, std::size_t>> waiting;
};

bool has_data(const ir::Node& node) {
  return node.kind == ir::Kind::Constant || node.kind == ir::Kind::Parameter;
}

/// The arrays that follow the records, in order: constants and parameters, the other sources, then frames.
std::vector<SavedArray> saved_arrays(const Manifest& manifest) {
  const ir::Dataflow& graph = manifest.graph;
  std::vector<SavedArray> arrays;
  for (const bool with_data : {true, false}) {
    for (ir::NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].is_source() && has_data(graph[id]) == with_data) arrays.push_back({id});
    }
  }
  for (std::size_t port = 0; port < graph.ports.size(); ++port) {
    for (std::size_t k = 0; k < manifest.ports[port].progress.frames.size(); ++k)
      arrays.push_back({graph.ports[port].node, {{port, k}}});
  }
  return arrays;
}

/// An open checkpoint, read from its start to its end.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path) : path_(std::move(path)) {
    naming_the_file([&] {
      blocks_.emplace(path_);
      manifest = serialization::decode_manifest(blocks_->read(), blocks_->version());
      records_ = blocks_->read();
      arrays_ = saved_arrays(manifest);
      std::uint64_t bytes = 0;
      for (const SavedArray& array : arrays_)
        blocks_->expect_bytes(bytes += manifest.graph[array.node].type.bytes());
    });
  }

  /// Apart from the rest, so that the states can be read whatever the records hold.
  void decode_plan() {
    naming_the_file([&] { plan = serialization::decode_plan(records_, manifest.graph); });
  }

  std::uint32_t version() const { return blocks_->version(); }
  const SavedArray* next() const { return position_ < arrays_.size() ? &arrays_[position_] : nullptr; }

  void read_next_into(std::span<std::byte> bytes) {
    ++position_;
    naming_the_file([&] { blocks_->read_into(bytes); });
  }

  Array read_next() {
    return ir::make_array(manifest.graph[next()->node].type,
                          [&](std::span<std::byte> bytes) { read_next_into(bytes); });
  }

  void skip_next() {
    naming_the_file([&] { blocks_->skip(manifest.graph[arrays_[position_++].node].type.bytes()); });
  }

  void verify_rest() {
    while (next() != nullptr) skip_next();
    naming_the_file([&] { blocks_->expect_end(); });
  }

  /// Prints each kernel from its record, so that no text from the file is built.
  void reprint_kernels() {
    for (kernels::Record& record : plan->kernels) record = kernels::lower(std::move(record.kernel));
    naming_the_file([&] { plan::check(*plan, manifest.graph); });
  }

  Manifest manifest;
  std::optional<plan::Plan> plan;

 private:
  void naming_the_file(const std::function<void()>& read) const try {
    read();
  } catch (const std::runtime_error& error) {
    fail("cannot read the checkpoint '{}': {}", path_.string(), error.what());
  }

  std::filesystem::path path_;
  std::optional<BlockReader> blocks_;
  std::string records_;
  std::vector<SavedArray> arrays_;
  std::size_t position_ = 0;
};

/// Text from a file must not steer a terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, ir::is_control_character, '?');
  return text;
}

bool asks_for_another_plan(const CompilerOptions& options) {
  return !options.disabled_passes.empty() || options.dump || options.steps_per_launch != 0;
}

/// Gives the graph what the file cannot hold, or may not be believed on.
void bind(Manifest& manifest, const RestoreOptions& options, const DeviceInfo& device,
          const std::filesystem::path& path) {
  ir::Dataflow& graph = manifest.graph;
  std::vector<std::string> faults;
  for (const ir::Port& port : graph.ports) {
    const auto binding = options.bindings.find(port.name);
    const auto is_callable = [](const auto& callback) { return static_cast<bool>(callback.call); };
    if (binding == options.bindings.end() || !std::visit(is_callable, binding->second)) {
      faults.push_back(fmt::format("RestoreOptions::bindings lacks {}", ir::describe(port)));
    } else if (binding->second.index() != static_cast<std::size_t>(port.kind)) {
      faults.push_back(fmt::format("the binding for {} is of another kind", ir::describe(port)));
    }
  }
  for (ir::Node& node : graph.nodes) {
    if (!node.call || node.call->routine != ir::Routine::UserKernel) continue;
    if (!options.trust_source) {
      faults.push_back(
          fmt::format("it holds OpenCL C for {}, which is built only if RestoreOptions::trust_source is set",
                      printable(ir::describe(node))));
    }
    if (manifest.device != device.name) node.call->fastest.reset();
  }
  if (!faults.empty()) fail("cannot restore '{}': {}", path.string(), fmt::join(faults, "; "));
  graph.bindings = options.bindings;
}

}  // namespace

void save(const Machine& machine, const std::filesystem::path& path) {
  engine::Instance& instance = machine.instance();
  const auto timeline = instance.runner().hold();
  const std::vector<ports::SavedPort> ports = timeline->save();
  const Manifest manifest{PINION_RELEASE, instance.device().name, instance.steps(), instance.graph(), ports};
  runtime::write_atomically(path, runtime::Durability::SurvivesPowerLoss, [&](std::ostream& stream) {
    try {
      serialization::BlockWriter blocks(stream);
      for (const std::string& block :
           {serialization::encode(manifest), serialization::encode(instance.plan())}) {
        blocks.write(std::as_bytes(std::span(block)));
      }
      for (const auto& [id, waiting] : saved_arrays(manifest)) {
        const std::optional<Array>& data = manifest.graph[id].data;
        if (waiting) {
          blocks.write(timeline->waiting_frame(waiting->first, waiting->second));
        } else {
          blocks.write((data ? *data : instance.get(id)).bytes());
        }
      }
    } catch (const cereal::Exception&) {
      stream.setstate(std::ios::badbit);  // cereal writes past the stream's own error state.
    }
  });
}

Machine restore(const std::filesystem::path& path, const RestoreOptions& options) {
  Checkpoint file(path);
  file.decode_plan();
  const DeviceInfo device = find_device(options.device);
  bind(file.manifest, options, device, path);
  ir::Dataflow& graph = file.manifest.graph;
  while (file.next() != nullptr && has_data(graph[file.next()->node])) {
    ir::Node& node = graph.nodes[file.next()->node];
    node.data = file.read_next();
  }
  const plan::Target target = engine::target_for(device, options.schedules);
  if (!file.plan || file.plan->target != target || asks_for_another_plan(options)) {
    file.plan = compiler::make_plan(graph, target, options);
  } else if (!options.trust_source) {
    file.reprint_kernels();
  }

  Machine machine(std::make_unique<engine::Instance>(graph, std::move(*file.plan), device, options));
  const auto timeline = machine.instance().runner().hold();
  while (const SavedArray* array = file.next()) {
    if (array->waiting) {
      file.read_next_into(timeline->waiting_frame(array->waiting->first, array->waiting->second));
    } else {
      machine.instance().set(array->node, file.read_next());
    }
  }
  file.verify_rest();
  timeline->resume(file.manifest.steps, file.manifest.ports);
  return machine;
}

Machine restore(const std::filesystem::path& path, const Options& options) {
  return restore(path, RestoreOptions{options});
}

CheckpointInfo inspect(const std::filesystem::path& path) {
  Checkpoint file(path);
  file.decode_plan();
  file.verify_rest();
  const auto& [release, device, steps, graph, ports] = file.manifest;
  CheckpointInfo info{file.version(), printable(release), printable(device), steps, engine::fields_of(graph)};
  if (file.plan)
    std::ranges::transform(file.plan->kernels, std::back_inserter(info.kernels), kernels::describe);
  return info;
}

Array read_saved_field(const std::filesystem::path& path, const std::string& name) {
  Checkpoint file(path);
  const ir::NodeId wanted = file.manifest.graph.writable(name);
  while (file.next()->node != wanted) file.skip_next();
  return ir::view(file.read_next(), file.manifest.graph[wanted].field_type());
}

}  // namespace pinion
