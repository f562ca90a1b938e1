#include "support/random_families.hpp"

#include "pinion/ops.hpp"
#include "support/checks.hpp"

namespace pinion::testing {
namespace {

Shape alike(const Shape& grid, std::int64_t number) { return std::vector(grid.rank(), number); }

}  // namespace

Field nearby_family(Draw draw) {
  auto& [g, a, given, border, number] = draw;
  const Field b = cast(given, a.element());
  const Shape grid = a.grid();
  const Field whole = cast(50 * a, Element::Int32);
  switch (number % nearby_families) {
    case 0: return a + g.uniform(grid, number) - g.step_number() % 3;
    case 1: return assign(a, {{0, grid[0], 3}}, b);
    case 2: return (bitwise_xor(whole * whole, floor_divide(whole, 7)) % 11 + (a < b || whole > 9)) / 8;
    case 3: return cast(a, Element::Float16) + cast(round(99 * b), Element::UInt8) / 64.0;
    case 4: return magnitude(complex(a, b) * shift(complex(b, 1), alike(grid, 1), border) / complex(2, a));
    case 5: return luminance(shift(color_field(a, b, a * b), alike(grid, -1), border) * 0.9);
    case 6: return backward_divergence(forward_gradient(a) - central_gradient(b, border)) / 4;
    case 7: return local_max(a, random_array({alike(grid, 3)}, number), border) - non_maximum_suppression(b);
    case 8: return median_filter(a, 3, border);
    case 9: {
      const Field v = vector_field({a, b});
      const Field matrices = matrix_field({v, vector_field({b, -a})});
      return dot(solve(matrices, transform(matrices, v)), cumsum(v, -1)) + argmax(v, -1);
    }
    case 10: return gather(g.constant(random_array({{17}}, number)), {whole}, border);
    default:
      return g.compute(grid, [&](const std::vector<Field>& p) {
        std::vector<Operand> moved(p.begin(), p.end());
        moved[0] = p[0] - 2;
        return gather(draw.a, moved, draw.border) + p.back() % 2;
      });
  }
}

Field far_family(Draw draw) {
  auto& [g, a, given, border, number] = draw;
  const Field b = cast(given, a.element());
  const Shape grid = a.grid();
  const std::size_t axis = number / far_families % grid.rank();
  const auto length = static_cast<double>(grid[axis]);
  const std::vector<Operand> scrambled(grid.rank(), 9 * abs(b));
  switch (number % far_families) {
    case 0: return reshape(transpose(a), grid) - flip(b);
    case 1:
      return trim(concat({flip(pad(a, alike(grid, 2), alike(grid, 0), border)),
                          expand(b, border, pad(b, alike(grid, 1), alike(grid, 1)).grid())},
                         static_cast<int>(axis)),
                  grid);
    case 2: return trim(upsample(downsample(a, 3), 3, 1), grid) + resize(supersample(b), grid);
    case 3: return warp(a, 4 * vector_field(std::vector(grid.rank(), b)), border);
    case 4: return spread(mean(a, axis) + variance(b, axis), axis, grid[axis]);
    case 5: return spread(argmin(a, axis), axis, grid[axis]) / length + winner_take_all(b);
    case 6: return cumsum(a, static_cast<int>(axis)) / length;
    case 7: return scatter_add(a, scrambled, b / grid.count());
    case 8: return gather(histogram(a, 9, -1, 1), {9 * b}) / grid.count() + gather(a, scrambled, border);
    case 9: return a - field_reduce_median(b);
    case 10: {
      const Field rows = reshape(a, {grid[0], grid.count() / grid[0]});
      return reshape(matmul(g.constant(random_array({{grid[0], 3}}, number)),
                            matmul(g.full({{3, grid[0]}}, 1.0 / grid[0]), rows)),
                     grid);
    }
    case 11: return domain_filter_rows(a, domain_transform_rows(b, 2, 1), 4);
    case 12:
      return reduce_sum(project_frame(vector_field({a, b}),
                                      g.constant(random_array({alike(grid, 3), {4}}, number)), border)) /
             8;
    // Small whole numbers come back from a transform exactly, once they are rounded.
    default: return (round(real_part(fft_inverse(fft(round(8 * clamp(a, -2, 2))) * 2))) + 0) / 16;
  }
}

}  // namespace pinion::testing
