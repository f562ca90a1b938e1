#pragma once

#include "pinion/field.hpp"

namespace pinion {

// Tensors broadcast as in NumPy, a 0-D field combines with any grid, and elements promote as
// docs/operators.md says.

Field operator+(const Operand& a, const Operand& b);
Field operator-(const Operand& a, const Operand& b);
Field operator*(const Operand& a, const Operand& b);
/// Integers divide as float32.
Field operator/(const Operand& a, const Operand& b);
/// The remainder with the sign of `a`, as C's `fmod`.
Field operator%(const Operand& a, const Operand& b);
Field operator-(const Operand& x);
/// The quotient, rounded down.
Field floor_divide(const Operand& a, const Operand& b);

Field& operator+=(Field& a, const Operand& b);
Field& operator-=(Field& a, const Operand& b);
Field& operator*=(Field& a, const Operand& b);
Field& operator/=(Field& a, const Operand& b);

/// Comparisons give 1 or 0 of the operands' type. With NaN only `!=` gives 1.
Field operator<(const Operand& a, const Operand& b);
Field operator<=(const Operand& a, const Operand& b);
Field operator>(const Operand& a, const Operand& b);
Field operator>=(const Operand& a, const Operand& b);
Field operator==(const Operand& a, const Operand& b);
Field operator!=(const Operand& a, const Operand& b);

/// These take any number but 0 as true, and give bool.
Field operator&&(const Operand& a, const Operand& b);
Field operator||(const Operand& a, const Operand& b);
Field operator!(const Operand& x);
Field is_nan(const Field& x, Location at = Location());
Field is_finite(const Field& x, Location at = Location());

Field bitwise_and(const Operand& a, const Operand& b);
Field bitwise_or(const Operand& a, const Operand& b);
Field bitwise_xor(const Operand& a, const Operand& b);
/// By the count modulo 32.
Field left_shift(const Operand& x, const Operand& count);
Field right_shift(const Operand& x, const Operand& count);

/// `a` where `condition` is not 0, and `b` elsewhere.
Field where(const Operand& condition, const Operand& a, const Operand& b);

/// These pass NaN on. Their overloads on fields alone keep their namesakes in `std` away.
Field min(const Operand& a, const Operand& b);
Field max(const Operand& a, const Operand& b);
Field clamp(const Operand& x, const Operand& low, const Operand& high);
Field min(const Field& a, const Field& b, Location at = Location());
Field max(const Field& a, const Field& b, Location at = Location());
Field clamp(const Field& x, const Field& low, const Field& high, Location at = Location());
/// The angle of the point (`x`, `y`).
Field atan2(const Operand& y, const Operand& x);
Field pow(const Operand& base, const Operand& exponent);

Field copy(const Field& x, Location at = Location());
Field abs(const Field& x, Location at = Location());
Field floor(const Field& x, Location at = Location());
Field ceil(const Field& x, Location at = Location());
/// Ties go to the even neighbour.
Field round(const Field& x, Location at = Location());
/// -1, 0 or 1; 0 for NaN.
Field signum(const Field& x, Location at = Location());
Field sq(const Field& x, Location at = Location());
Field sqrt(const Field& x, Location at = Location());
Field reciprocal(const Field& x, Location at = Location());
Field exp(const Field& x, Location at = Location());
Field log(const Field& x, Location at = Location());
Field sin(const Field& x, Location at = Location());
Field cos(const Field& x, Location at = Location());
Field tan(const Field& x, Location at = Location());
Field asin(const Field& x, Location at = Location());
Field acos(const Field& x, Location at = Location());
Field atan(const Field& x, Location at = Location());
Field sinh(const Field& x, Location at = Location());
Field cosh(const Field& x, Location at = Location());
Field tanh(const Field& x, Location at = Location());

/// Fresh noise of the type of `x` in each step: one of 2^bits evenly spaced values from 0 to 1.
Field random(const Field& x, int bits, Location at = Location());

}  // namespace pinion
