#pragma once

#include <cstddef>
#include <cstdint>

#include "ir/expression.hpp"

namespace pinion::ir {

// Below the operators there are no complex or colour fields. A complex field is one of floats with a last
// tensor axis of 2, and a colour field is one of bytes.

inline bool is_stored(Element element) { return element <= Element::Bool; }
/// The element of a real or an imaginary part; any other as it is.
Element part_of(Element element);
FieldType stored_type(FieldType type);

/// The type in which a stored element is loaded. Narrow ones widen exactly.
Scalar scalar_of(Element element);

/// Whether converting changes no byte. Between uint8 and colour it does not.
bool has_same_bytes(Element from, Element to);

/// The number at a position in memory, for any element that is not complex.
double read_number(Element element, const std::byte* memory, std::size_t position);
/// Converts `number` as `cast` does, and stores it.
void write_number(Element element, std::byte* memory, std::size_t position, double number);

}  // namespace pinion::ir
