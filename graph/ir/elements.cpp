#include "ir/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/arithmetic.hpp"

namespace pinion::ir {
namespace {

template <class T>
T load(const std::byte* memory, std::size_t position) {
  T number;
  std::memcpy(&number, memory + position * sizeof(T), sizeof(T));
  return number;
}

template <class T>
void store(std::byte* memory, std::size_t position, T number) {
  std::memcpy(memory + position * sizeof(T), &number, sizeof(T));
}

std::int32_t truncated(double number) {
  return static_cast<std::int32_t>(evaluate(Op::Cast, Scalar::Int32, Scalar::Float64, number));
}

std::uint8_t to_byte(double number) { return std::clamp(truncated(number), 0, 255); }

}  // namespace

Element part_of(Element element) {
  if (!is_complex(element)) return element;
  return element == Element::Complex64 ? Element::Float32 : Element::Float64;
}

FieldType stored_type(FieldType type) {
  if (is_complex(type.element)) type.tensor = concatenate(type.tensor, {2});
  type.element = type.element == Element::Color ? Element::UInt8 : part_of(type.element);
  return type;
}

Scalar scalar_of(Element element) {
  if (is_integer(element) || element == Element::Color) return Scalar::Int32;
  return part_of(element) == Element::Float64 ? Scalar::Float64 : Scalar::Float32;
}

bool has_same_bytes(Element from, Element to) {
  const auto is_byte = [](Element element) { return element == Element::UInt8 || element == Element::Color; };
  return from == to || (is_byte(from) && is_byte(to));
}

double read_number(Element element, const std::byte* memory, std::size_t position) {
  switch (element) {
    case Element::Float32: return load<float>(memory, position);
    case Element::Float64: return load<double>(memory, position);
    case Element::Float16: return static_cast<double>(load<_Float16>(memory, position));
    case Element::Int32: return load<std::int32_t>(memory, position);
    case Element::Color: return static_cast<float>(load<std::uint8_t>(memory, position)) / 255;
    default: return load<std::uint8_t>(memory, position);
  }
}

void write_number(Element element, std::byte* memory, std::size_t position, double number) {
  const auto narrow = static_cast<float>(number);
  switch (element) {
    case Element::Float32: return store(memory, position, narrow);
    case Element::Float64: return store(memory, position, number);
    case Element::Float16: return store(memory, position, static_cast<_Float16>(narrow));
    case Element::Int32: return store(memory, position, truncated(number));
    case Element::Bool: return store(memory, position, number != 0);
    case Element::Color: return store(memory, position, to_byte(std::nearbyint(narrow * 255)));
    default: return store(memory, position, to_byte(number));
  }
}

}  // namespace pinion::ir
