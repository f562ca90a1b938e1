#include "encoding.hpp"

#include <cereal/archives/portable_binary.hpp>
#include <sstream>
#include <tuple>

#include "blocks.hpp"
#include "ir/check.hpp"
#include "ir/fail.hpp"

namespace pinion::serialization {
namespace {

/// Raise this whenever the records' layout or meaning changes. Older files are then compiled anew from their
/// graph.
constexpr std::uint32_t records_version = 3;

template <class T, class Of>
concept Is = std::same_as<std::remove_const_t<T>, Of>;

// The members that are saved, in order. Those of a manifest belong to the format and may not change.
auto members(Is<Manifest> auto& x) { return std::tie(x.release, x.device, x.steps, x.graph); }
auto members(Is<ir::Dataflow> auto& x) { return std::tie(x.nodes, x.named); }
auto members(Is<ir::Node> auto& x) {
  return std::tie(x.kind, x.type, x.name, x.file, x.line, x.body, x.reduction, x.initial, x.next);
}
auto members(Is<FieldType> auto& x) { return std::tie(x.grid, x.tensor, x.element); }
auto members(Is<ir::Expression> auto& x) { return std::tie(x.code, x.results); }
auto members(Is<ir::Instruction> auto& x) { return std::tie(x.op, x.type, x.args, x.data); }
auto members(Is<ir::Reduction> auto& x) { return std::tie(x.combine, x.order, x.extents); }

auto members(Is<ir::Call> auto& x) {
  return std::tie(x.routine, x.operands, x.axes, x.inverse, x.result, x.later_results, x.variants, x.fastest);
}
auto members(Is<KernelVariant> auto& x) {
  return std::tie(x.function, x.source, x.work_items, x.group, x.writes_everything);
}
auto members(Is<ir::Port> auto& x) {
  return std::tie(x.kind, x.name, x.node, x.operands, x.pipelined, x.every, x.max_rate, x.initial);
}
auto members(Is<ports::SavedPort> auto& x) {
  return std::tie(x.progress.is_due, x.progress.frames, x.progress.before_call, x.own_state);
}

// The members that follow those from format version 2 on. In an older file they keep their defaults.
auto added_in_2(Is<Manifest> auto& x) { return std::tie(x.ports); }
auto added_in_2(Is<ir::Dataflow> auto& x) { return std::tie(x.ports, x.clock); }
auto added_in_2(Is<ir::Node> auto& x) { return std::tie(x.view, x.layout, x.scope, x.call); }
auto added_in_2(Is<ir::Reduction> auto& x) { return std::tie(x.axis, x.segment); }

auto members(Is<plan::Plan> auto& x) {
  return std::tie(x.target, x.kernels, x.buffers, x.uploads, x.initial_uploads, x.sections, x.fields,
                  x.handovers, x.stride_steps, x.why_no_stride);
}
auto members(Is<plan::Target> auto& x) {
  return std::tie(x.cpu_schedules, x.has_nvidia_extras, x.vector_lanes, x.maths_lanes, x.compute_units,
                  x.max_group_size, x.max_buffer_arguments, x.local_bytes);
}
auto members(Is<plan::Buffer> auto& x) { return std::tie(x.bytes, x.holds); }
auto members(Is<plan::Place> auto& x) { return std::tie(x.buffer, x.twin); }
auto members(Is<plan::Launch> auto& x) {
  return std::tie(x.kernel, x.arguments, x.computes, x.ends_because, x.call);
}
auto members(Is<plan::Handover> auto& x) { return std::tie(x.giver, x.taker); }
auto members(Is<plan::Upload> auto& x) { return std::tie(x.node, x.place); }
auto members(Is<plan::Readable> auto& x) { return std::tie(x.place, x.section, x.purpose); }
auto members(Is<kernels::Record> auto& x) { return std::tie(x.kernel, x.geometry, x.source); }
auto members(Is<kernels::Geometry> auto& x) { return std::tie(x.groups, x.group_size, x.local_bytes); }
auto members(Is<kernels::Kernel> auto& x) {
  return std::tie(x.inputs, x.outputs, x.domain, x.reduction, x.body, x.stores, x.wrapped_axes, x.schedule);
}
auto members(Is<kernels::Register> auto& x) {
  return std::tie(x.element, x.extents, x.is_dense, x.interleaved);
}
auto members(Is<kernels::Store> auto& x) {
  return std::tie(x.output, x.plane, x.source, x.uniform, x.combine);
}
auto members(Is<kernels::Schedule> auto& x) {
  return std::tie(x.scheme, x.lanes, x.maths_lanes, x.layers, x.rows, x.columns, x.group_rows,
                  x.group_columns, x.steps, x.shuffles, x.double_buffered, x.loads_neighbours,
                  x.phases_per_trade, x.unrolled, x.registers, x.exceeds_cache, x.turns, x.backwards,
                  x.groups, x.has_own_totals);
}

template <class T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Optional = requires(T x) { x.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
void put(cereal::PortableBinaryOutputArchive& archive, const T& x) {
  if constexpr (Plain<T>) {
    archive(x);
  } else if constexpr (Optional<T>) {
    archive(x.has_value());
    if (x) put(archive, *x);
  } else if constexpr (std::same_as<T, std::string>) {
    archive(std::uint64_t{x.size()}, cereal::binary_data(x.data(), x.size()));
  } else if constexpr (std::ranges::range<T>) {
    archive(static_cast<std::uint64_t>(std::ranges::distance(x)));
    for (const auto& item : x) put(archive, item);
  } else if constexpr (requires { x.second; }) {
    put(archive, x.first);
    put(archive, x.second);
  } else {
    const auto put_all = [&](const auto&... member) { (put(archive, member), ...); };
    std::apply(put_all, members(x));
    if constexpr (requires { added_in_2(x); }) std::apply(put_all, added_in_2(x));
  }
}

struct Input : cereal::PortableBinaryInputArchive {
  Input(std::istream& stream, std::uint32_t format_of_file)
      : PortableBinaryInputArchive(stream), format(format_of_file) {}

  std::uint32_t format;
};

/// cereal's own containers allocate for a count before reading a single item; these grow as items arrive.
template <class T>
T take(Input& archive) {
  T x{};
  if constexpr (std::same_as<T, bool>) {
    x = take<std::uint8_t>(archive) != 0;
  } else if constexpr (Plain<T>) {
    archive(x);
  } else if constexpr (Optional<T>) {
    if (take<bool>(archive)) x = take<typename T::value_type>(archive);
  } else if constexpr (std::same_as<T, Shape>) {
    x = take<std::vector<std::int64_t>>(archive);
  } else if constexpr (std::ranges::range<T>) {
    x.clear();
    for (auto count = take<std::uint64_t>(archive); count > 0; --count) {
      if constexpr (Map<T>) {
        auto key = take<typename T::key_type>(archive);
        x.emplace(std::move(key), take<typename T::mapped_type>(archive));
      } else {
        x.push_back(take<typename T::value_type>(archive));
      }
    }
  } else {
    const auto take_all = [&]<class... Member>(Member&... member) {
      ((member = take<Member>(archive)), ...);
    };
    std::apply(take_all, members(x));
    if constexpr (requires { added_in_2(x); }) {
      if (archive.format >= 2) std::apply(take_all, added_in_2(x));
    }
  }
  return x;
}

std::string encoded(const auto&... parts) {
  std::ostringstream stream;
  cereal::PortableBinaryOutputArchive archive(stream);
  (put(archive, parts), ...);
  return std::move(stream).str();
}

template <class Decode>
auto decoded(const std::string& bytes, std::uint32_t format, Decode decode) try {
  std::istringstream stream(bytes);
  Input archive(stream, format);
  return decode(archive);
} catch (const cereal::Exception&) {
  throw Error("it is unsound: a description ends early");
} catch (const Error& fault) {
  fail("it is unsound: {}", fault.what());
}

}  // namespace

std::string encode(const Manifest& manifest) { return encoded(manifest); }
std::string encode(const plan::Plan& plan) { return encoded(records_version, plan); }

Manifest decode_manifest(const std::string& bytes, std::uint32_t format) {
  return decoded(bytes, format, [](auto& archive) {
    auto manifest = take<Manifest>(archive);
    ir::check(manifest.graph);
    ports::check(manifest.ports, manifest.graph);
    return manifest;
  });
}

std::optional<plan::Plan> decode_plan(const std::string& bytes, const ir::Dataflow& graph) {
  return decoded(bytes, format_version, [&](auto& archive) -> std::optional<plan::Plan> {
    if (take<std::uint32_t>(archive) != records_version) return std::nullopt;
    auto plan = take<plan::Plan>(archive);
    plan::check(plan, graph);
    return plan;
  });
}

}  // namespace pinion::serialization
