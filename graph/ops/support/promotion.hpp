#pragma once

#include <span>

#include "pinion/field.hpp"

namespace pinion::ops {

/// The element in which `element` is computed with: narrow floats and colour as float32, integers as int32.
Element working(Element element);
/// The element of a sum or product: `working`, but that colour stays colour.
Element arithmetic(Element element);
/// The same for a result that need not be whole.
Element floating(Element element);
/// `floating` with colour as float32: for results that may lie outside [0, 1].
inline Element real_valued(Element element) { return working(floating(element)); }
Element complex_of(Element element);
/// The element of a sum of `count` terms: `working`, or float32 where bools or bytes might overflow an int32.
Element sum_element(Element element, std::int64_t count);

inline bool is_real(const Operand& x) { return !is_complex(x.field ? x.field->element() : x.kind); }

/// The narrowest element that holds all of some fields and numbers. There must be a field among them.
Element common_element(std::span<const Operand> operands);

}  // namespace pinion::ops
