#include "ops/support/fold.hpp"

namespace pinion {
namespace {

using namespace ops;

Field folded(const Call& call, Op combine, const Field& x, const Along& along, Element element) {
  return fold(call, combine, along.terms(element), [&](Point& point, const Values& at, const Values& k) {
    return point.value(x, along.merged(at, k));
  });
}

Field summed(const Call& call, const Field& x, const Along& along) {
  return folded(call, Op::Add, x, along, sum_element(x.element(), along.terms({}).extents.count()));
}

Field extreme(const Call& call, Op combine, const Field& x, const Along& along) {
  call.expect_real();
  return converted(folded(call, combine, x, along, working(x.element())), x.element());
}

Field reduced(const Call& call, Op combine, const Field& x, const Along& along) {
  return combine == Op::Add ? summed(call, x, along) : extreme(call, combine, x, along);
}

Field reduce_grid(std::string_view name, Op combine, const Field& x, Location at) {
  const Call call(name, {x}, at);
  return reduced(call, combine, x, Along::grid(call, x));
}

Field reduce_tensor(std::string_view name, Op combine, const Field& x, Location at) {
  const Call call(name, {x}, at);
  return reduced(call, combine, x, Along::tensor(call, x));
}

Field reduce_axes(std::string_view name, Op combine, const Field& x, const Axes& axes, Location at) {
  const Call call(name, {x}, at);
  return reduced(call, combine, x, Along::chosen(call, x, axes));
}

Field reduce_blocks(std::string_view name, Op combine, const Field& x, std::int64_t factor, Location at) {
  const Call call(name, {x}, at);
  call.expect(x.tensor().rank() == 1 && factor >= 1 && x.tensor()[0] % factor == 0,
              "a field of vectors and a factor that divides their length", fmt::format("factor {}", factor));
  const std::int64_t blocks = x.tensor()[0] / factor;
  return reduce_axes(name, combine, blocks == 1 ? x : reshape(x, x.grid(), {blocks, factor}), -1, at);
}

Field averaged(const Call& call, const Field& x, const Along& along) {
  return copy(folded(call, Op::Add, x, along, real_valued(x.element())) / along.terms({}).extents.count());
}

Field middle(const Call& call, const Field& x, const Along& along) {
  call.expect_real();
  return converted(median_of(call, along.terms(working(x.element())), along.elements(x)),
                   real_valued(x.element()));
}

Field squared_magnitude(const Field& x) {
  return is_complex(x.element()) ? sq(real_part(x)) + sq(imaginary_part(x)) : sq(x);
}

}  // namespace

Field field_reduce_sum(const Field& x, Location at) {
  return reduce_grid("field_reduce_sum", Op::Add, x, at);
}
Field field_reduce_min(const Field& x, Location at) {
  return reduce_grid("field_reduce_min", Op::Min, x, at);
}
Field field_reduce_max(const Field& x, Location at) {
  return reduce_grid("field_reduce_max", Op::Max, x, at);
}

Field reduce_sum(const Field& x, Location at) { return reduce_tensor("reduce_sum", Op::Add, x, at); }
Field reduce_min(const Field& x, Location at) { return reduce_tensor("reduce_min", Op::Min, x, at); }
Field reduce_max(const Field& x, Location at) { return reduce_tensor("reduce_max", Op::Max, x, at); }

Field block_reduce_sum(const Field& x, Integer factor, Location at) {
  return reduce_blocks("block_reduce_sum", Op::Add, x, factor.value, at);
}
Field block_reduce_min(const Field& x, Integer factor, Location at) {
  return reduce_blocks("block_reduce_min", Op::Min, x, factor.value, at);
}
Field block_reduce_max(const Field& x, Integer factor, Location at) {
  return reduce_blocks("block_reduce_max", Op::Max, x, factor.value, at);
}

Field sum(const Field& x, const Axes& axes, Location at) { return reduce_axes("sum", Op::Add, x, axes, at); }
Field amin(const Field& x, const Axes& axes, Location at) {
  return reduce_axes("amin", Op::Min, x, axes, at);
}
Field amax(const Field& x, const Axes& axes, Location at) {
  return reduce_axes("amax", Op::Max, x, axes, at);
}

Field mean(const Field& x, const Axes& axes, Location at) {
  const Call call("mean", {x}, at);
  return averaged(call, x, Along::chosen(call, x, axes));
}

Field variance(const Field& x, const Axes& axes, int correction, Location at) {
  const Call call("variance", {x}, at);
  const Along along = Along::chosen(call, x, axes);
  const std::int64_t count = along.terms({}).extents.count();
  call.expect(correction >= 0 && correction < count, "a correction from 0 to below the count of terms",
              fmt::format("correction {}", correction));
  // Two passes: the squares of the values themselves would cancel where the mean is large.
  const Field centre = averaged(call, x, along);
  // The copy keeps a product from fusing with the subtraction, which would leave its rounding as a distance.
  const Field rounded = copy(x);
  const Field distance = call.compute({x.grid(), x.tensor(), centre.element()}, [&](Point& point) {
    return point.read(rounded) - point.element(centre, along.others(point.all));
  });
  return summed(call, squared_magnitude(distance), along) / (count - correction);
}

Field field_reduce_median(const Field& x, Location at) {
  const Call call("field_reduce_median", {x}, at);
  return middle(call, x, Along::grid(call, x));
}

Field median(const Field& x, const Axes& axes, Location at) {
  const Call call("median", {x}, at);
  return middle(call, x, Along::chosen(call, x, axes));
}

Field normalize_l1(const Field& x, Location at) {
  const Call call("normalize_l1", {x}, at);
  const Field y = converted(x, real_valued(x.element()));
  return y / field_reduce_sum(abs(y));
}

Field normalize_l2(const Field& x, Location at) {
  const Call call("normalize_l2", {x}, at);
  const Field y = converted(x, real_valued(x.element()));
  return y / sqrt(field_reduce_sum(squared_magnitude(y)));
}

}  // namespace pinion
