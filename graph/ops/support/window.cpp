#include "ops/support/window.hpp"

#include "ir/integers.hpp"

namespace pinion::ops {

Window::Window(const Call& call, const Shape& input, const Shape& filter_taps, Border border,
               std::int64_t output_stride)
    : taps(filter_taps), outside(border > Border::Mirror ? Border::Zero : border), stride(output_stride) {
  call.expect(taps.rank() > 0 && taps.rank() == input.rank(),
              "a field and a filter with the same number of grid axes, at least 1");
  if (border > Border::Full) call.expect_same_size(border);
  origin = per_axis(taps.rank(), [&](std::size_t axis) -> std::int64_t {
    if (border == Border::Full) return taps[axis] - 1;
    if (border == Border::Valid) {
      call.expect(taps[axis] <= input[axis], "a filter no larger than the field under Border::Valid");
      return 0;
    }
    call.expect(taps[axis] % 2 == 1, fmt::format("a filter with odd sides under {}", to_string(border)));
    return taps[axis] / 2;
  });
  output = per_axis(taps.rank(), [&](std::size_t axis) {
    return divide_up(input[axis] + 2 * origin[axis] - taps[axis] + 1, stride);
  });
}

Values Window::under(Point& point, const Values& at, const Values& k) const {
  Values indices;
  for (std::size_t axis = 0; axis < taps.rank(); ++axis)
    indices.push_back(point.affine({{at[axis], stride}, {k[axis], 1}}, -origin[axis]));
  return indices;
}

Term Window::read(Point& point, const Field& x, const Values& at, const Values& k) const {
  return point.element(x, joined(under(point, at, k), part(at, taps.rank())), outside);
}

Field correlate_directly(const Call& call, const FieldType& type, const Field& x, const Field& filter,
                         const Window& window, Method method, const PlaneMap& planes) {
  // A longer serial sum would drift, and leave a GPU idle when the outputs are few.
  constexpr std::int64_t most_serial_taps = 2048;
  const bool is_serial = method == Method::Direct || window.taps.count() <= most_serial_taps;
  const Terms terms{type, window.taps, is_serial ? Spacing::Window : Spacing::WholeGrid};
  return fold_products(call, terms, [&](Point& point, const Values& at, const Values& k) {
    const auto [plane, filter_plane] = planes(point, part(at, type.grid.rank()));
    return std::vector{point.value(filter, point.broadcast(filter, k, filter_plane)),
                       point.value(x, point.broadcast(x, window.under(point, at, k), plane), window.outside)};
  });
}

void expect_sampling(const Call& call, Border border, const Filtering& filtering) {
  for (const std::int64_t factor : {filtering.upsample_input, filtering.downsample_output})
    call.expect(factor >= 1 && factor <= 1 << 20, "sampling factors of 1 to 2^20",
                fmt::format("factor {}", factor));
  call.expect(filtering.upsample_input == 1 || border != Border::Clamp,
              "another border than Border::Clamp for an upsampled input, whose edge would be a gap");
}

}  // namespace pinion::ops
