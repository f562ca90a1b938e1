#include "lowering/types.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "ir/arithmetic.hpp"

namespace pinion::kernels {
namespace {

using ir::Scalar;

std::string width_text(int lanes) { return lanes == 1 ? "" : std::to_string(lanes); }

std::string memory_text(const char* space, const std::string& type, int lanes, const std::string& pointer,
                        bool aligned) {
  if (lanes == 1) return fmt::format("*({})", pointer);
  if (aligned) return fmt::format("*({} {}*)({})", space, type, pointer);
  return fmt::format("(({} loose_{}*)({}))->lanes", space, type, pointer);
}

/// PoCL's `vload_halfn` and `vstore_halfn` take their pointer to be aligned, and may crash if it is not.
void define_loose_halves(Source& source, int lanes) {
  source.line(R"(#ifdef POCL_DEVICE_ADDRESS_BITS
typedef struct __attribute__((packed, aligned(2))) {{ ushort{0} lanes; }} loose_halves;
float{0} load_halves(global const half* from) {{
  const ushort{0} bits = ((global const loose_halves*)from)->lanes;
  return vloada_half{0}(0, (const half*)&bits);
}}
void store_halves(float{0} value, global half* to) {{
  ushort{0} bits;
  vstorea_half{0}_rte(value, 0, (half*)&bits);
  ((global loose_halves*)to)->lanes = bits;
}}
#else
#define load_halves(from) vload_half{0}(0, from)
#define store_halves(value, to) vstore_half{0}_rte(value, 0, to)
#endif)",
              lanes);
}

}  // namespace

std::string type_name(Scalar type, int lanes) {
  switch (type) {
    case Scalar::Bool: return lanes == 1 ? "bool" : "int" + width_text(lanes);
    case Scalar::Index: return "idx" + width_text(lanes);
    case Scalar::Int32: return "int" + width_text(lanes);
    case Scalar::Float32: return "float" + width_text(lanes);
    default: return "double" + width_text(lanes);
  }
}

std::string stored_name(Element element, int lanes) {
  if (element == Element::Float16) return "half" + width_text(lanes);
  return size_of(element) == 1 ? "uchar" + width_text(lanes) : type_name(ir::scalar_of(element), lanes);
}

std::string literal_text(Scalar type, double number) {
  if (type == Scalar::Bool) return number == 0 ? "false" : "true";
  if (type == Scalar::Int32) return fmt::format("((int){})", static_cast<int>(ir::converted(type, number)));
  if (type == Scalar::Float64) {
    return fmt::format("as_double({:#x}ul /* {} */)", std::bit_cast<std::uint64_t>(number), number);
  }
  const auto narrow = static_cast<float>(number);
  return fmt::format("as_float({:#x}u /* {} */)", std::bit_cast<std::uint32_t>(narrow), narrow);
}

std::string lane_of(const std::string& vector, int lane, int lanes) {
  return lanes == 1 ? vector : fmt::format("{}.s{:x}", vector, lane);
}

std::string vector_of(Scalar type, const std::vector<std::string>& numbers) {
  return fmt::format("({})({})", type_name(type, static_cast<int>(numbers.size())), fmt::join(numbers, ", "));
}

std::string offset_text(const Register& reg, const std::string& position) {
  if (reg.interleaved == 1)
    return fmt::format("(({0}) / {1} * {2} + ({0}) % {1})", position, reg.row_length(), reg.pitch());
  return fmt::format("(({0}) % {1} * {2} + ({0}) / {1})", position, reg.extents.count() / reg.interleaved,
                     reg.interleaved);
}

std::string local_text(Scalar type, int lanes, const std::string& pointer, bool aligned) {
  return memory_text("local", type_name(type, lanes), lanes, pointer, aligned);
}

std::string read_text(Element element, int lanes, const std::string& pointer, bool aligned) {
  if (element == Element::Float16) {
    if (lanes > 1 && !aligned) return fmt::format("load_halves({})", pointer);
    return fmt::format("vload{}_half{}(0, {})", lanes > 1 ? "a" : "", width_text(lanes), pointer);
  }
  const std::string text = memory_text("global", stored_name(element, lanes), lanes, pointer, aligned);
  return size_of(element) == 1 ? fmt::format("convert_int{}({})", width_text(lanes), text) : text;
}

std::string write_text(Element element, int lanes, const std::string& pointer, bool aligned,
                       const std::string& value) {
  if (element == Element::Float16) {
    if (lanes > 1 && !aligned) return fmt::format("store_halves({}, {});", value, pointer);
    return fmt::format("vstore{}_half{}_rte({}, 0, {});", lanes > 1 ? "a" : "", width_text(lanes), value,
                       pointer);
  }
  const std::string type = stored_name(element, lanes);
  return fmt::format("{} = {};", memory_text("global", type, lanes, pointer, aligned),
                     size_of(element) == 1 ? fmt::format("convert_{}({})", type, value) : value);
}

std::string read_uniform_state(const Kernel& kernel, const Store& store) {
  return read_text(kernel.inputs[store.source.value()].element, 1,
                   fmt::format("in{} + {}", store.source.value(), kernel.plane_offset(store)), true);
}

std::string write_uniform_state(const Kernel& kernel, const Store& store, const std::string& value) {
  return write_text(kernel.outputs[store.output].element, 1,
                    fmt::format("out{} + {}", store.output, kernel.plane_offset(store)), true, value);
}

void define_prefetch(Source& source) {
  source.line("#ifdef POCL_DEVICE_ADDRESS_BITS");  // PoCL's prefetch() does nothing.
  source.line("#define PREFETCH(p) __builtin_prefetch((void*)(size_t)(p), 0, 2)");
  source.line("#else");
  source.line("#define PREFETCH(p) prefetch((global const uchar*)(p), 1)");
  source.line("#endif");
}

void declare_types(Source& source, const Kernel& kernel, const char* index_type, int lanes) {
  source.line("typedef {} idx;", index_type);
  if (lanes == 1) return;
  source.line("typedef {0}{1} idx{1};", index_type, lanes);
  source.line("#define convert_idx{1} convert_{0}{1}", index_type, lanes);
  const auto has_halves = [](const std::vector<Register>& registers) {
    return std::ranges::count(registers, Element::Float16, &Register::element) > 0;
  };
  if (has_halves(kernel.inputs) || has_halves(kernel.outputs)) define_loose_halves(source, lanes);
  // PoCL turns vloadn into scalar loads, which costs a stencil most of its speed.
  for (const Element element : {Element::Float32, Element::Float64, Element::Int32, Element::UInt8}) {
    if (element == Element::Float64 && !kernel.uses_float64()) continue;
    source.line("typedef struct __attribute__((packed, aligned({0}))) {{ {1} lanes; }} loose_{1};",
                size_of(element), stored_name(element, lanes));
  }
}

}  // namespace pinion::kernels
