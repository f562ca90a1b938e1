#include "models.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "lattices.hpp"

namespace pinion::bench {
namespace {

using Fields = std::vector<Field>;

/// The neighbour that lies `by` further along `axis`.
Field neighbour(const Field& x, std::size_t axis, int by, Border border) {
  std::vector<std::int64_t> offsets(x.grid().rank());
  offsets[axis] = -by;
  return shift(x, offsets, border);
}

Field forward(const Field& x, std::size_t axis, Border border) { return neighbour(x, axis, 1, border) - x; }
Field backward(const Field& x, std::size_t axis, Border border) { return x - neighbour(x, axis, -1, border); }

void heat(Graph&, const Fields& fields, Border border) {
  const Field& u = fields[0];
  u.next(u + (u.grid().rank() == 2 ? 0.2F : 0.1F) * laplacian(u, border));
}

void gray_scott(Graph&, const Fields& fields, Border border) {
  const Field &u = fields[0], &v = fields[1];
  const Field reaction = u * v * v;
  u.next(u + 0.16F * laplacian(u, border) - reaction + 0.035F * (1 - u));
  v.next(v + 0.08F * laplacian(v, border) + reaction - 0.1F * v);
}

void wave(Graph&, const Fields& fields, Border border) {
  const Field &u = fields[0], &before = fields[1], &speed = fields[2];
  Field curvature = -205.F / 24 * u;
  for (int d = 1; const float weight : {8.F / 5, -1.F / 5, 8.F / 315, -1.F / 560}) {
    const auto pair = [&](int axis) {
      return neighbour(u, axis, -d, border) + neighbour(u, axis, d, border);
    };
    curvature += weight * (pair(0) + pair(1) + pair(2));
    ++d;
  }
  u.next(2 * u - before + 0.1F * speed * curvature);
  before.next(u);
}

/// The sum of the terms, each times `sign` of its number: -1, 0 or 1. Empty if all signs are 0.
std::optional<Field> signed_sum(const Fields& terms, auto sign) {
  std::optional<Field> total;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (sign(k) > 0) total = total ? *total + terms[k] : terms[k];
    if (sign(k) < 0) total = total ? *total - terms[k] : -terms[k];
  }
  return total;
}

/// Streams, then collides by the BGK rule.
template <const auto& Lattice>
void lattice_boltzmann(Graph&, const Fields& populations, Border border) {
  Fields f;
  for (const auto& [by, weight] : Lattice)
    f.push_back(shift(populations[f.size()], std::vector<std::int64_t>(by.begin(), by.end()), border));
  const Field density = *signed_sum(f, [](auto) { return 1; });
  Fields velocity;
  for (std::size_t axis = 0; axis < Lattice[0].by.size(); ++axis)
    velocity.push_back(*signed_sum(f, [&](auto k) { return Lattice[k].by[axis]; }) / density);
  Field speed_squared = sq(velocity[0]);
  for (std::size_t axis = 1; axis < velocity.size(); ++axis) speed_squared += sq(velocity[axis]);
  const Field base = 1 - 1.5F * speed_squared;
  for (std::size_t k = 0; k < f.size(); ++k) {
    Field shape = base;
    if (const auto along = signed_sum(velocity, [&](auto axis) { return Lattice[k].by[axis]; })) {
      const Field s = 3 * *along;
      shape = base + s + 0.5F * s * s;
    }
    populations[k].next(f[k] + 0.9F * (Lattice[k].weight * density * shape - f[k]));
  }
}

/// Chambolle's projection.
void total_variation(Graph&, const Fields& fields, Border border) {
  const Field &py = fields[0], &px = fields[1], &image = fields[2];
  const Field u = image + backward(py, 0, border) + backward(px, 1, border);
  const Field gy = forward(u, 0, border), gx = forward(u, 1, border);
  const Field norm = 1 + 1.2F * sqrt(gy * gy + gx * gx);
  py.next((py + 0.12F * gy) / norm);
  px.next((px + 0.12F * gx) / norm);
}

/// The response is fed back faintly, so that no step can be hoisted, but well above rounding.
void harris(Graph&, const Fields& fields, Border border) {
  const Field& image = fields[0];
  const auto sobel = [&](int axis) {
    const Field d = neighbour(image, axis, 1, border) - neighbour(image, axis, -1, border);
    return neighbour(d, 1 - axis, -1, border) + 2 * d + neighbour(d, 1 - axis, 1, border);
  };
  const auto box = [&](const Field& x) {
    const Field rows = neighbour(x, 0, -1, border) + x + neighbour(x, 0, 1, border);
    return neighbour(rows, 1, -1, border) + rows + neighbour(rows, 1, 1, border);
  };
  const Field gy = sobel(0), gx = sobel(1);
  const Field xx = box(gx * gx), yy = box(gy * gy), xy = box(gx * gy);
  image.next(image + 1e-5F * (xx * yy - xy * xy - 0.04F * (xx + yy) * (xx + yy)));
}

void conjugate_gradient(Graph&, const Fields& fields, Border border) {
  const Field &x = fields[0], &r = fields[1], &p = fields[2];
  const Field ap = 1e-6F * p - laplacian(p, border);
  const Field rr = field_reduce_sum(r * r);
  const Field alpha = rr / (field_reduce_sum(p * ap) + 1e-20F);
  const Field new_r = r - alpha * ap;
  x.next(x + alpha * p);
  r.next(new_r);
  p.next(new_r + field_reduce_sum(new_r * new_r) / (rr + 1e-20F) * p);
}

void lenia(Graph&, const Fields& fields, Border) {
  const Field &a = fields[0], &spectrum = fields[1];
  const Field u = rfft_inverse(rfft(a) * spectrum, a.grid());
  a.next(clamp(a + 0.1F * (2 * exp(-50 * sq(u - 0.15F)) - 1), 0, 1));
}

/// It is positive everywhere, so Lenia's steps damp rounding errors. A ring's would let them grow.
Field low_pass_spectrum(Graph& g, const Shape& grid) {
  const Shape half{grid[0], grid[1] / 2 + 1};
  const Field row = g.coordinate(half, 0);
  return 1 / (1 + 400 * (sq(min(row, grid[0] - row) / grid[0]) + sq(g.coordinate(half, 1) / grid[1])));
}

/// A Yee grid, driven by a sheet of current in its middle layer. Components are in the order of the axes.
void maxwell(Graph& g, const Fields& fields, Border border) {
  const Fields e(fields.begin(), fields.begin() + 3), h(fields.begin() + 3, fields.begin() + 6);
  const Field& coefficient = fields[6];
  const auto curl = [&](const Fields& x, int axis, auto difference) {
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    return difference(x[b], a, border) - difference(x[a], b, border);
  };
  Fields new_e;
  for (int axis = 0; axis < 3; ++axis) new_e.push_back(e[axis] + coefficient * curl(h, axis, backward));
  const Shape grid = coefficient.grid();
  const Field current = 0.1F * sin(0.3F * g.step_number(Element::Float32));
  new_e[2] += where(g.coordinate(grid, 0, Element::Int32) == grid[0] / 2, current, 0);
  for (int axis = 0; axis < 3; ++axis) {
    e[axis].next(new_e[axis]);
    h[axis].next(h[axis] - 0.5F * curl(new_e, axis, forward));
  }
}

/// A staggered grid in a closed basin: fluxes, then the surface, then the velocities from the new surface.
void shallow_water(Graph&, const Fields& fields, Border border) {
  const Field &surface = fields[0], &v = fields[1], &u = fields[2], &depth = fields[3];
  const Field water = depth + surface;
  const auto outflow = [&](const Field& velocity, int axis) {
    return backward(velocity * (water + neighbour(water, axis, 1, border)), axis, border);
  };
  const Field new_surface = surface - 0.125F * (outflow(v, 0) + outflow(u, 1));
  const Field head =
      new_surface + 0.125F * (sq(v + neighbour(v, 0, -1, border)) + sq(u + neighbour(u, 1, -1, border)));
  const auto pushed = [&](const Field& velocity, int axis) {
    return velocity - 0.25F * forward(head, axis, border) + 0.02F * laplacian(velocity, border);
  };
  surface.next(new_surface);
  v.next(assign(pushed(v, 0), {Range::from(-1)}, 0));
  u.next(assign(pushed(u, 1), {{}, Range::from(-1)}, 0));
}

void cahn_hilliard(Graph&, const Fields& fields, Border border) {
  const Field& c = fields[0];
  const Field potential = c * c * c - c - 0.5F * laplacian(c, border);
  c.next(c + 0.02F * laplacian(potential, border));
}

/// The image with the fine detail of `levels` levels of its Laplacian pyramid raised.
Field enhanced(const Field& image, int levels, Border border) {
  if (levels == 0) return image;
  const Array binomial({5}, std::vector{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F});
  const Field coarse = downsample(convolve_separable(image, binomial, binomial, border));
  const auto expanded = [&](const Field& x) {
    return trim(resize(x, {2 * x.grid()[0], 2 * x.grid()[1]}), image.grid());
  };
  const Field detail = image - expanded(coarse);
  return expanded(enhanced(coarse, levels - 1, border)) + detail + 0.5F * clamp(detail, -0.05F, 0.05F);
}

void pyramid(Graph&, const Fields& fields, Border border) {
  const Field& image = fields[0];
  image.next(image + 0.01F * (enhanced(image, 3, border) - image));
}

void varying_heat(Graph&, const Fields& fields, Border border) {
  const Field &u = fields[0], &diffusivity = fields[1];
  u.next(u + diffusivity * laplacian(u, border));
}

std::vector<Input> numbered(const std::string& name, std::size_t count, float low = 0.2F, float high = 0.5F) {
  std::vector<Input> inputs;
  for (std::size_t k = 0; k < count; ++k) inputs.push_back({name + std::to_string(k), low, high});
  return inputs;
}

std::vector<Model> all_models() {
  std::vector<Input> e_and_h = numbered("e", 3, -0.5F, 0.5F);
  std::ranges::copy(numbered("h", 3, -0.5F, 0.5F), std::back_inserter(e_and_h));
  return {{"heat", {{"u"}}, {}, heat, 2},
          // Near the threshold at which v takes hold, so that spots form and nothing decays into denormals.
          {"gray_scott", {{"u", 0.5F, 1}, {"v", 0, 0.25F}}, {}, gray_scott, 4},
          {"wave", {{"u"}, {"before"}}, {{"speed"}}, wave, 4},
          {"d2q9", numbered("f", d2q9.size()), {}, lattice_boltzmann<d2q9>, 18},
          {"d3q19", numbered("f", d3q19.size()), {}, lattice_boltzmann<d3q19>, 38},
          {"total_variation", {{"py", 0, 0}, {"px", 0, 0}}, {{"image", 0, 1}}, total_variation, 5},
          {"harris", {{"image"}}, {}, harris, 2},
          {"conjugate_gradient",
           {{"x", 0, 0}, {"r", -0.5F, 0.5F}, {"p", -0.5F, 0.5F, 1}},
           {},
           conjugate_gradient,
           8},
          {"lenia", {{"a", 0, 0.7F}}, {{.name = "spectrum", .formula = low_pass_spectrum}}, lenia},
          {"maxwell", e_and_h, {{"coefficient"}}, maxwell, 13},
          {"shallow_water",
           {{"surface", -0.1F, 0.1F}, {"v", 0, 0}, {"u", 0, 0}},
           {{"depth", 0.8F, 1.2F}},
           shallow_water,
           7},
          {"cahn_hilliard", {{"c", -1, 1}}, {}, cahn_hilliard, 2},
          {"pyramid", {{"image"}}, {}, pyramid, 2},
          {"varying_heat", {{"u"}}, {{"diffusivity", 0.05F, 0.2F}}, varying_heat, 3, Element::Float64}};
}

/// In [0, 1), by a hash of the position that the peers repeat.
Field hashed(Graph& g, const Shape& grid, int stream) {
  const auto word = [](std::uint32_t bits) { return std::bit_cast<std::int32_t>(bits); };
  const auto high_bits = [](const Field& x, int by) {
    return bitwise_and(right_shift(x, by), (1 << (32 - by)) - 1);
  };
  Field bits = g.full({grid, {}, Element::Int32}, stream);
  for (std::size_t axis = 0; axis < grid.rank(); ++axis)
    bits = bits * grid[axis] + g.coordinate(grid, axis, Element::Int32);
  for (const std::uint32_t factor : {0x9e3779b1U, 0x85ebca6bU, 0xc2b2ae35U})
    bits = bitwise_xor(bits, high_bits(bits, 15)) * word(factor);
  return high_bits(bits, 8) * 0x1p-24F;
}

}  // namespace

std::vector<Input> Model::inputs() const {
  std::vector<Input> all = states;
  all.insert(all.end(), constants.begin(), constants.end());
  for (int k = 0; k < std::ssize(all); ++k)
    if (all[k].stream < 0) all[k].stream = k;
  return all;
}

const Model& model_named(const std::string& name) {
  static const std::vector<Model> models = all_models();
  const auto found = std::ranges::find(models, name, &Model::name);
  if (found == models.end()) throw Error("there is no model '" + name + "'");
  return *found;
}

Graph graph_of(const Model& model, const Shape& grid, Border border) {
  Graph g;
  Fields fields;
  for (const auto& [name, low, high, stream, formula] : model.inputs()) {
    const Field initial = formula ? formula(g, grid) : low + (high - low) * hashed(g, grid, stream);
    fields.push_back(g.state(name, cast(initial, model.element)));
  }
  model.feed_back(g, fields, border);
  return g;
}

}  // namespace pinion::bench
