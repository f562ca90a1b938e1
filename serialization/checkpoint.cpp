#include "pinion/checkpoint.hpp"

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

/// The nodes whose arrays follow the records, in order: constants and parameters, then states.
std::vector<ir::NodeId> saved_arrays(const ir::Dataflow& graph) {
  std::vector<ir::NodeId> nodes;
  for (const bool states : {false, true}) {
    for (ir::NodeId id = 0; id < graph.size(); ++id) {
      if (graph[id].kind != ir::Kind::Compute && (graph[id].kind == ir::Kind::State) == states)
        nodes.push_back(id);
    }
  }
  return nodes;
}

/// An open checkpoint, read from its start to its end.
class Checkpoint {
 public:
  explicit Checkpoint(std::filesystem::path path) : path_(std::move(path)) {
    naming_the_file([&] {
      blocks_.emplace(path_);
      manifest = serialization::decode_manifest(blocks_->read());
      records_ = blocks_->read();
      arrays_ = saved_arrays(manifest.graph);
      std::uint64_t bytes = 0;
      for (const ir::NodeId id : arrays_) blocks_->expect_bytes(bytes += manifest.graph[id].type.bytes());
    });
  }

  /// Apart from the rest, so that the states can be read whatever the records hold.
  void decode_plan() {
    naming_the_file([&] { plan = serialization::decode_plan(records_, manifest.graph); });
  }

  /// The node of the next array, if there is one.
  ir::Node* next() {
    return position_ < arrays_.size() ? &manifest.graph.nodes[arrays_[position_]] : nullptr;
  }

  Array read_next() {
    return Array::filled_by(manifest.graph[arrays_[position_++]].type, [&](std::span<std::byte> bytes) {
      naming_the_file([&] { blocks_->read_into(bytes); });
    });
  }

  void skip_next() {
    naming_the_file([&] { blocks_->skip(manifest.graph[arrays_[position_++]].type.bytes()); });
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
  std::vector<ir::NodeId> arrays_;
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

}  // namespace

void save(const Machine& machine, const std::filesystem::path& path) {
  engine::Instance& instance = machine.instance();
  const ir::Dataflow& graph = instance.graph();
  runtime::write_atomically(path, runtime::Durability::SurvivesPowerLoss, [&](std::ostream& stream) {
    try {
      serialization::BlockWriter blocks(stream);
      const Manifest manifest{PINION_RELEASE, instance.device().name, instance.steps(), graph};
      for (const std::string& block :
           {serialization::encode(manifest), serialization::encode(instance.plan())}) {
        blocks.write(std::as_bytes(std::span(block)));
      }
      for (const ir::NodeId id : saved_arrays(graph)) {
        blocks.write((graph[id].data ? *graph[id].data : instance.read(graph[id].name)).bytes());
      }
    } catch (const cereal::Exception&) {
      stream.setstate(std::ios::badbit);  // cereal writes past the stream's own error state.
    }
  });
}

Machine restore(const std::filesystem::path& path, const RestoreOptions& options) {
  Checkpoint file(path);
  file.decode_plan();
  while (file.next() != nullptr && file.next()->kind != ir::Kind::State) {
    ir::Node& node = *file.next();
    node.data = file.read_next();
  }
  const ir::Dataflow& graph = file.manifest.graph;
  const DeviceInfo device = find_device(options.device);
  const plan::Target target = engine::target_for(device, options.schedules);
  if (!file.plan || file.plan->target != target || asks_for_another_plan(options)) {
    file.plan = compiler::make_plan(graph, target, options);
  } else if (!options.trust_source) {
    file.reprint_kernels();
  }

  auto instance = std::make_unique<engine::Instance>(graph, std::move(*file.plan), device, options);
  while (const ir::Node* state = file.next()) instance->write(state->name, file.read_next());
  file.verify_rest();
  instance->resume_at(file.manifest.steps);
  return Machine(std::move(instance));
}

Machine restore(const std::filesystem::path& path, const Options& options) {
  return restore(path, RestoreOptions{options});
}

CheckpointInfo inspect(const std::filesystem::path& path) {
  Checkpoint file(path);
  file.decode_plan();
  file.verify_rest();
  const auto& [release, device, steps, graph] = file.manifest;
  CheckpointInfo info{serialization::format_version, printable(release), printable(device), steps,
                      engine::fields_of(graph)};
  if (file.plan)
    std::ranges::transform(file.plan->kernels, std::back_inserter(info.kernels), kernels::describe);
  return info;
}

Array read_saved_field(const std::filesystem::path& path, const std::string& name) {
  Checkpoint file(path);
  const ir::Node* wanted = &file.manifest.graph[file.manifest.graph.writable(name)];
  while (file.next() != wanted) file.skip_next();
  return file.read_next();
}

}  // namespace pinion
