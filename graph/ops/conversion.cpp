#include <cmath>

#include "ops/support/call.hpp"

namespace pinion {
namespace {

using namespace ops;

Field complex_part(const Call& call, const Field& x, int number) {
  if (!is_complex(x.element())) {
    const FieldType type{x.grid(), x.tensor(), real_valued(x.element())};
    return call.compute(type, [&](Point& point) { return number == 0 ? point.read(x) : point.number(0); });
  }
  return call.rearrange({x.grid(), x.tensor(), ir::part_of(x.element())}, [&](Point& point) {
    return point.element(x, joined(point.all, {point.index(number)}));
  });
}

Field channel(const Call& call, const Field& x, std::size_t number) {
  call.expect(x.tensor() == Shape{3} || x.tensor() == Shape{4}, "a field of 3 or 4 channels");
  call.expect_real();
  const Field plane = vector_element(x, number);
  return converted(plane, real_valued(plane.element()));
}

Field colored(const Call& call, const Field& x) {
  call.expect(x.tensor().rank() == 0 || x.tensor() == Shape{3}, "a scalar field or one of 3 channels");
  call.expect_real();
  return cast(x.tensor().rank() == 0 ? vector_field({x, x, x}) : x, Element::Color);
}

Field of_order(const Call& call, const Field& x, std::size_t order) {
  constexpr std::array kinds = {"a scalar field", "a field of vectors", "a field of matrices"};
  call.expect(x.tensor().rank() == order, kinds.at(order));
  return x;
}

Field real_of_order(std::string_view name, const Field& x, std::size_t order, Location at) {
  const Call call(name, {x}, at);
  call.expect_real();
  return converted(of_order(call, x, order), x.element() == Element::Color ? Element::Float32 : x.element());
}

Field widened(const Field& x) { return converted(x, complex_of(x.element())); }

}  // namespace

Field cast(const Field& x, Element element, Location at) {
  const Call call("cast", {x}, at);
  const FieldType type{x.grid(), x.tensor(), element};
  call.expect(is_complex(element) || !is_complex(x.element()),
              "a complex element type for a complex field (or take its real_part or magnitude)",
              to_string(element));
  const auto same_place = [&](Point& point) { return point.element(x, point.all); };
  if (ir::has_same_bytes(x.element(), element)) return call.rearrange(type, same_place);
  if (is_complex(x.element()) || !is_complex(element)) return call.compute(type, same_place);
  return call.compute(type, [&](Point& point) { return point.by_part(point.read(x), point.number(0)); });
}

Field complex(const Field& real, Location at) {
  const Call call("complex", {real}, at);
  call.expect_real();
  return widened(real);
}

Field complex(const Operand& real, const Operand& imaginary) {
  const Call call("complex", {real, imaginary}, imaginary.at);
  call.expect_real();
  FieldType type = call.common_type();
  type.element = complex_of(type.element);
  return call.compute(type, [&](Point& point) {
    const auto read = [&](const Operand& x) { return x.field ? point.read(x) : point.number(x.number); };
    return point.by_part(read(call.operands()[0]), read(call.operands()[1]));
  });
}

Field polar_complex(const Operand& magnitude, const Operand& phase) {
  const Call call("polar_complex", {magnitude, phase}, phase.at);
  call.expect_real();
  const Operand& angle = call.operands()[1];
  if (!angle.field) return call.operands()[0] * std::polar(1.0, angle.number);
  const Field radians = converted(*angle.field, ir::part_of(complex_of(common_element(call.operands()))));
  return call.operands()[0] * complex(cos(radians), sin(radians));
}

Field real_part(const Field& x, Location at) { return complex_part(Call("real_part", {x}, at), x, 0); }

Field imaginary_part(const Field& x, Location at) {
  return complex_part(Call("imaginary_part", {x}, at), x, 1);
}

Field magnitude(const Field& x, Location at) {
  const Call call("magnitude", {x}, at);
  const Field real = abs(real_part(x));
  if (!is_complex(x.element())) return copy(real);
  const Field imaginary = abs(imaginary_part(x));
  // A power of two keeps the squares of very large and very small parts in range, and changes no bit.
  const double far = std::ldexp(1, x.element() == Element::Complex64 ? 50 : 480);
  const double rescale = std::ldexp(1, x.element() == Element::Complex64 ? 90 : 600);
  const Field size = max(real, imaginary);
  const auto by_size = [&](double if_large) {
    return where(size > far, if_large, where(size < 1 / far, 1 / if_large, 1));
  };
  const Field scale = by_size(1 / rescale);
  return copy(sqrt(sq(real * scale) + sq(imaginary * scale)) * by_size(rescale));
}

Field phase(const Field& x, Location at) {
  const Call call("phase", {x}, at);
  return atan2(imaginary_part(x), real_part(x));
}

Field conjugate(const Field& x, Location at) {
  const Call call("conjugate", {x}, at);
  return complex(real_part(x), -imaginary_part(x));
}

Field red(const Field& x, Location at) { return channel(Call("red", {x}, at), x, 0); }
Field green(const Field& x, Location at) { return channel(Call("green", {x}, at), x, 1); }
Field blue(const Field& x, Location at) { return channel(Call("blue", {x}, at), x, 2); }

Field luminance(const Field& x, Location at) {
  const Call call("luminance", {x}, at);
  return 0.299 * red(x) + 0.587 * green(x) + 0.114 * blue(x);
}

Field color_field(const Field& red, const Field& green, const Field& blue, Location at) {
  const Call call("color_field", {red, green, blue}, at);
  return colored(call, vector_field({red, green, blue}));
}

Field color_field(const Field& x, Location at) { return colored(Call("color_field", {x}, at), x); }
Field to_color_field(const Field& x, Location at) { return colored(Call("to_color_field", {x}, at), x); }
Field to_scalar_field(const Field& x, Location at) { return real_of_order("to_scalar_field", x, 0, at); }
Field to_vector_field(const Field& x, Location at) { return real_of_order("to_vector_field", x, 1, at); }
Field to_matrix_field(const Field& x, Location at) { return real_of_order("to_matrix_field", x, 2, at); }

Field to_complex_field(const Field& x, Location at) {
  return widened(of_order(Call("to_complex_field", {x}, at), x, 0));
}

Field to_complex_vector_field(const Field& x, Location at) {
  return widened(of_order(Call("to_complex_vector_field", {x}, at), x, 1));
}

Field to_generic_complex_field(const Field& x, Location at) {
  const Call call("to_generic_complex_field", {x}, at);
  return widened(x);
}

bool is_small_tensor_field(const Field& x) { return x.tensor().count() <= (is_complex(x.element()) ? 1 : 4); }
bool is_big_tensor_field(const Field& x) { return !is_small_tensor_field(x); }

}  // namespace pinion
