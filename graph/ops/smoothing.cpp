#include <bit>
#include <cmath>

#include "ops/support/window.hpp"

namespace pinion {
namespace {

using namespace ops;

/// How many points of the row satisfy `precedes`, which holds for the first ones. It searches by halves.
Term count_preceding(Point& point, const Field& domain, const std::function<Term(const Term&)>& precedes) {
  const std::size_t axis = domain.grid().rank() - 1;
  const std::int64_t length = domain.grid()[axis];
  Values at = point.all;
  Term count = point.integer(0);
  for (auto step = std::bit_floor(static_cast<std::uint64_t>(length)); step > 0; step /= 2) {
    const Term more = least(count + step, length);
    at[axis] = point.to_index((more - 1).value, {0, length - 1});
    count = pick(precedes(point.element(domain, at)), more, count);
  }
  return count;
}

/// The sum of `x` along the row, from index `first` up to `end`, out of its running sums.
Field sum_between(const Call& call, const Field& sums, const Field& first, const Field& end) {
  const std::size_t axis = sums.grid().rank() - 1;
  return call.compute(sums.type(), [&](Point& point) {
    const auto sum_before = [&](const Field& count) {
      Values at = point.all;
      const Term number = point.element(count, point.broadcast(count, point.grid, point.tensor));
      at[axis] = point.to_index((number - 1).value, {-1, sums.grid()[axis] - 1});
      return point.value(sums, at, Border::Zero);
    };
    const Term upper = sum_before(end);
    return upper - sum_before(first);
  });
}

/// The copy keeps a product from fusing with the subtraction, which would leave its rounding as a step.
Field step_along_rows(const Field& x, Border border) {
  const std::size_t rank = x.grid().rank();
  return copy(x) - shift(x, with_extent(std::vector<std::int64_t>(rank), rank - 1, 1), border);
}

Field row_means(const Call& call, const Field& x, const Field& given_domain, double radius) {
  call.expect_real();
  call.expect(x.grid().rank() > 0 && given_domain.grid() == x.grid() && x.grid().extents().back() < 1 << 30 &&
                  (given_domain.tensor().rank() == 0 || given_domain.tensor() == x.tensor()),
              "a domain with a row for each line that is filtered, scalar or with the field's tensors");
  call.expect(radius >= 0, "a radius of 0 or more", fmt::format("radius {}", radius));
  const Field domain = converted(given_domain, real_valued(given_domain.element()));
  const auto bound = [&](bool is_end) {
    return call.compute({domain.grid(), domain.tensor(), Element::Int32}, [&](Point& point) {
      const Term own = point.element(domain, point.all);
      return count_preceding(point, domain, [&](const Term& other) {
        return is_end ? other - own <= radius : radius < own - other;
      });
    });
  };
  const Field first = bound(false);
  const Field end = bound(true);
  const int axis = static_cast<int>(x.grid().rank()) - 1;
  const auto within = [&](const Field& sums) { return sum_between(call, sums, first, end); };

  // Running sums round as they grow, so a second one carries what the first lost. Both leave out what is not
  // finite, which would spoil the rest of the row.
  const Field y = converted(x, real_valued(x.element()));
  const Field finite = where(is_finite(y), y, 0);
  const Field sums = cumsum(finite, axis);
  const Field total = within(sums) + within(cumsum(finite - step_along_rows(sums, Border::Zero), axis));
  const Field is_spoilt = within(cumsum(!is_finite(y), axis)) > 0;
  return converted(where(is_spoilt, std::nan(""), total / (end - first)), floating(x.element()));
}

}  // namespace

Field median_filter(const Field& x, Integer side, Border border, Location at) {
  const Call call("median_filter", {x}, at);
  call.expect_real();
  call.expect_same_size(border);
  call.expect(x.grid().rank() > 0, "a field with at least one grid axis");
  call.expect(side.value >= 1 && side.value % 2 == 1 && side.value < 1 << 20, "an odd side below 2^20",
              fmt::format("side {}", side.value));
  const Window window(call, x.grid(), std::vector(x.grid().rank(), side.value), border);
  const auto cell = [&](Point& point, const Values& own, const Values& k) {
    return window.read(point, x, own, k);
  };
  return converted(median_of(call, {{x.grid(), x.tensor(), working(x.element())}, window.taps}, cell),
                   x.element());
}

Field bilateral_filter(const Field& x, const Operand& spatial, const Operand& sigma, Border border,
                       Location at) {
  const Call call("bilateral_filter", {x, spatial, sigma}, at);
  call.expect_real();
  call.expect_same_size(border);
  const Field weights = call.field(1);
  const Operand& range = call.operands()[2];
  call.expect(weights.tensor().rank() == 0 &&
                  (range.field ? range.field->type().axes().rank() == 0 : range.number > 0),
              "scalar weights, and a sigma above 0 or a 0-D scalar field");
  const Window window(call, x.grid(), weights.grid(), border);
  const Terms terms{{x.grid(), x.tensor(), real_valued(x.element())}, window.taps};
  const auto sum_of = [&](bool values) {
    return fold(call, Op::Add, terms, [&](Point& point, const Values& own, const Values& k) {
      const Term other = window.read(point, x, own, k).as(point.number(0).type());
      const Term distance = (point.read(x) - other) * (1 / point.read(range));
      const Term weight = point.value(weights, k) * (-(distance * distance)).apply(Op::Exp);
      return values ? weight * other : weight;
    });
  };
  const Field weighted = sum_of(true);
  return converted(weighted / sum_of(false), floating(x.element()));
}

Field domain_transform_rows(const Field& x, double spatial_sigma, double range_sigma, Location at) {
  const Call call("domain_transform_rows", {x}, at);
  call.expect(x.grid().rank() > 0, "a field with at least one grid axis");
  call.expect(spatial_sigma >= 0 && range_sigma > 0, "a spatial sigma of 0 or more and a range sigma above 0",
              fmt::format("sigmas {} and {}", spatial_sigma, range_sigma));
  const Field steps = abs(step_along_rows(converted(x, real_valued(x.element())), Border::Clamp));
  return cumsum(1 + spatial_sigma / range_sigma * (x.element() == Element::Color ? reduce_sum(steps) : steps),
                static_cast<int>(x.grid().rank()) - 1);
}

Field domain_filter_rows(const Field& x, const Field& domain, double radius, Location at) {
  return row_means(Call("domain_filter_rows", {x, domain}, at), x, domain, radius);
}

Field domain_filter_columns(const Field& x, const Field& domain, double radius, Location at) {
  const Call call("domain_filter_columns", {x, domain}, at);
  call.expect(x.grid().rank() == 2 && domain.grid() == Shape{x.grid()[1], x.grid()[0]},
              "a 2-D field, and a domain on the transposed grid");
  return transpose(row_means(call, transpose(x), domain, radius));
}

}  // namespace pinion
