#include "ops/support/promotion.hpp"

#include <algorithm>
#include <array>

#include "ir/elements.hpp"

namespace pinion::ops {
namespace {

Element promoted(Element a, Element b) {
  if (a == b) return a;
  if (is_complex(a) || is_complex(b)) return complex_of(promoted(ir::part_of(a), ir::part_of(b)));
  if (a == Element::Color || b == Element::Color) return promoted(real_valued(a), real_valued(b));
  constexpr std::array rising = {Element::Bool,    Element::UInt8,   Element::Int32,
                                 Element::Float16, Element::Float32, Element::Float64};
  if (std::ranges::find(rising, a) > std::ranges::find(rising, b)) std::swap(a, b);
  return a == Element::Int32 && b == Element::Float16 ? Element::Float32 : b;
}

Element beside_number(Element element, const Operand& x) {
  if (is_complex(x.kind)) return complex_of(element);
  if (!is_integer(element)) return element;
  const bool fits = x.number >= 0 && x.number <= (element == Element::Bool ? 1 : 255);
  return x.kind == Element::Int32 && fits ? element : x.kind;
}

}  // namespace

Element working(Element element) {
  if (is_integer(element)) return Element::Int32;
  return element == Element::Float16 || element == Element::Color ? Element::Float32 : element;
}

Element arithmetic(Element element) { return element == Element::Color ? element : working(element); }

Element floating(Element element) { return is_integer(element) ? Element::Float32 : arithmetic(element); }

Element complex_of(Element element) {
  return ir::part_of(element) == Element::Float64 ? Element::Complex128 : Element::Complex64;
}

Element sum_element(Element element, std::int64_t count) {
  const bool is_narrow = element == Element::Bool || element == Element::UInt8;
  return is_narrow && count > INT32_MAX / (element == Element::Bool ? 1 : 255) ? Element::Float32
                                                                               : working(element);
}

Element common_element(std::span<const Operand> operands) {
  std::optional<Element> common;
  bool has_color = false;
  bool only_scales_color = true;
  for (const Operand& x : operands) {
    if (!x.field) continue;
    const FieldType type = x.field->type();
    common = promoted(common.value_or(type.element), type.element);
    has_color |= type.element == Element::Color;
    only_scales_color &=
        type.element == Element::Color || (type.tensor.rank() == 0 && !is_complex(type.element));
  }
  Element element = has_color && only_scales_color ? Element::Color : *common;
  for (const Operand& x : operands) {
    if (!x.field) element = beside_number(element, x);
  }
  return element;
}

}  // namespace pinion::ops
