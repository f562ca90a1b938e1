#include "encoding.hpp"

#include <cereal/archives/portable_binary.hpp>
#include <sstream>
#include <tuple>

#include "ir/check.hpp"
#include "ir/fail.hpp"

namespace pinion::serialization {
namespace {

/// Raise this whenever the records' layout or meaning changes. Older files are then compiled anew from their
/// graph.
constexpr std::uint32_t records_version = 1;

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

auto members(Is<plan::Plan> auto& x) {
  return std::tie(x.target, x.kernels, x.buffers, x.uploads, x.initial_uploads, x.sections, x.fields,
                  x.stride_steps, x.why_no_stride);
}
auto members(Is<plan::Target> auto& x) {
  return std::tie(x.cpu_schedules, x.has_nvidia_extras, x.vector_lanes, x.maths_lanes, x.compute_units,
                  x.max_group_size, x.max_buffer_arguments, x.local_bytes);
}
auto members(Is<plan::Buffer> auto& x) { return std::tie(x.bytes, x.holds); }
auto members(Is<plan::Place> auto& x) { return std::tie(x.buffer, x.twin); }
auto members(Is<plan::Launch> auto& x) { return std::tie(x.kernel, x.arguments, x.computes, x.ends_because); }
auto members(Is<plan::Upload> auto& x) { return std::tie(x.node, x.place); }
auto members(Is<plan::Readable> auto& x) { return std::tie(x.place, x.section); }
auto members(Is<kernels::Record> auto& x) { return std::tie(x.kernel, x.geometry, x.source); }
auto members(Is<kernels::Geometry> auto& x) { return std::tie(x.groups, x.group_size, x.local_bytes); }
auto members(Is<kernels::Kernel> auto& x) {
  return std::tie(x.inputs, x.outputs, x.domain, x.reduction, x.body, x.stores, x.wraps_rows, x.wraps_columns,
                  x.schedule);
}
auto members(Is<kernels::Register> auto& x) { return std::tie(x.element, x.extents); }
auto members(Is<kernels::Store> auto& x) { return std::tie(x.output, x.plane, x.source, x.uniform); }
auto members(Is<kernels::Schedule> auto& x) {
  return std::tie(x.scheme, x.lanes, x.maths_lanes, x.rows, x.columns, x.group_rows, x.group_columns, x.steps,
                  x.shuffles, x.double_buffered, x.registers, x.prefetches);
}

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept Optional = requires(T x) { x.has_value(); };
template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
void put(cereal::PortableBinaryOutputArchive& archive, const T& x) {
  if constexpr (Number<T>) {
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
    std::apply([&](const auto&... member) { (put(archive, member), ...); }, members(x));
  }
}

/// cereal's own containers allocate for a count before reading a single item; these grow as items arrive.
template <class T>
T take(cereal::PortableBinaryInputArchive& archive) {
  T x{};
  if constexpr (std::same_as<T, bool>) {
    x = take<std::uint8_t>(archive) != 0;
  } else if constexpr (Number<T>) {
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
    std::apply([&]<class... Member>(Member&... member) { ((member = take<Member>(archive)), ...); },
               members(x));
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
auto decoded(const std::string& bytes, Decode decode) try {
  std::istringstream stream(bytes);
  cereal::PortableBinaryInputArchive archive(stream);
  return decode(archive);
} catch (const cereal::Exception&) {
  throw Error("it is unsound: a description ends early");
} catch (const Error& fault) {
  fail("it is unsound: {}", fault.what());
}

}  // namespace

std::string encode(const Manifest& manifest) { return encoded(manifest); }
std::string encode(const plan::Plan& plan) { return encoded(records_version, plan); }

Manifest decode_manifest(const std::string& bytes) {
  return decoded(bytes, [](auto& archive) {
    auto manifest = take<Manifest>(archive);
    ir::check(manifest.graph);
    return manifest;
  });
}

std::optional<plan::Plan> decode_plan(const std::string& bytes, const ir::Dataflow& graph) {
  return decoded(bytes, [&](auto& archive) -> std::optional<plan::Plan> {
    if (take<std::uint32_t>(archive) != records_version) return std::nullopt;
    auto plan = take<plan::Plan>(archive);
    plan::check(plan, graph);
    return plan;
  });
}

}  // namespace pinion::serialization
