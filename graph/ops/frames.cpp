#include "ops/support/regrouping.hpp"
#include "ops/support/window.hpp"

namespace pinion {
namespace {

using namespace ops;

/// The lengths of the three indices of a frame's planes.
struct Planes {
  std::int64_t batch;
  std::int64_t channels;
  std::int64_t filters;
};

/// Filters `x` plane by plane. The output's planes run through `shape`, and `sources` gives the plane of the
/// input and of the filters for each position in it.
Field framed(const Call& call, const Field& x, const Field& filters, Border border,
             const Filtering& filtering, const Shape& shape,
             const std::function<std::pair<Value, Value>(Point&, const Values&)>& sources) {
  call.expect(filtering.method != Method::Fft, "Method::Automatic or Direct for a frame");
  const Window window(call, x.grid(), filters.grid(), border, filtering.downsample_output);
  const FieldType type{window.output, {shape.count()}, working(common_element(call.operands()))};
  return bilinear(x, filters, [&](const Field& a, const Field& b) {
    return correlate_directly(
        call, type, a, b, window, filtering.method, [&](Point& point, const Values& tensor) {
          const auto [plane, filter_plane] = sources(point, point.indices_at(shape, tensor[0]));
          return std::pair(Values{plane}, Values{filter_plane});
        });
  });
}

/// `per_channel`: whether the filters have a plane for each channel, and not for each image.
Planes planes_of(const Call& call, const Field& x, const Field& filters, std::int64_t batch,
                 bool per_channel) {
  call.expect(x.tensor().rank() <= 1 && filters.tensor().rank() <= 1, "fields of vectors");
  call.expect(batch >= 1 && x.tensor().count() % batch == 0, "a batch size that divides the input's planes",
              fmt::format("batch {}", batch));
  const std::int64_t channels = x.tensor().count() / batch;
  const std::int64_t shared = per_channel ? channels : batch;
  call.expect(filters.tensor().count() % shared == 0,
              fmt::format("filters with a multiple of {} planes, the count of {}", shared,
                          per_channel ? "channels" : "images"));
  return {batch, channels, filters.tensor().count() / shared};
}

Field projected(std::string_view name, const Field& x, const Field& filters, Border border,
                const Filtering& filtering, std::int64_t batch, bool is_backward, Location at) {
  const Call call(name, {x, filters}, at);
  expect_sampling(call, border, filtering);
  const Planes n = planes_of(call, x, filters, batch, true);
  return framed(call, upsample(x, filtering.upsample_input), is_backward ? flip(filters) : filters, border,
                filtering, {n.batch, n.filters, n.channels}, [&](Point& point, const Values& k) {
                  return std::pair(point.position({n.batch, n.channels}, {k[0], k[2]}),
                                   is_backward ? point.position({n.channels, n.filters}, {k[2], k[1]})
                                               : point.position({n.filters, n.channels}, {k[1], k[2]}));
                });
}

Field adjoint(std::string_view name, const Field& x, const Field& filters, Border border,
              const Filtering& filtering, std::int64_t batch, bool is_reversed, Location at) {
  const Call call(name, {x, filters}, at);
  expect_sampling(call, Border::Zero, filtering);
  const Planes n = planes_of(call, x, filters, batch, false);
  const Field taps = upsample(filters, filtering.upsample_input);
  Field y = framed(call, x, is_reversed ? flip(taps) : taps, border, filtering,
                   {n.filters, n.channels, n.batch}, [&](Point& point, const Values& k) {
                     return std::pair(point.position({n.batch, n.channels}, {k[2], k[1]}),
                                      point.position({n.batch, n.filters}, {k[2], k[0]}));
                   });
  return y.tensor().count() == 1 ? vector_element(y, 0) : y;
}

}  // namespace

Field cross_correlate_bank(const Field& x, const Operand& filters, Border border, Location at) {
  const Call call("cross_correlate_bank", {x, filters}, at);
  const Field bank = call.field(1);
  call.expect(x.tensor().rank() == 0 && bank.tensor().rank() == x.grid().rank(),
              "a scalar field, and filters whose tensors have as many axes as its grid");
  const Field planes = reshape(bank, {bank.grid().count()}, bank.tensor());
  const std::size_t rank = x.grid().rank();
  return cross_correlate(x, permuted(call, planes, concatenate(axes_from(1, rank + 1), {0}), rank), border);
}

Field project_frame(const Field& x, const Field& filters, Border border, const Filtering& filtering,
                    Integer batch, Location at) {
  return projected("project_frame", x, filters, border, filtering, batch.value, false, at);
}

Field back_project_frame(const Field& x, const Field& filters, Border border, const Filtering& filtering,
                         Integer batch, Location at) {
  return projected("back_project_frame", x, filters, border, filtering, batch.value, true, at);
}

Field cross_correlate_filter_adjoint(const Field& x, const Field& filters, Border border,
                                     const Filtering& filtering, Integer batch, Location at) {
  return adjoint("cross_correlate_filter_adjoint", x, filters, border, filtering, batch.value, false, at);
}

Field convolve_filter_adjoint(const Field& x, const Field& filters, Border border, const Filtering& filtering,
                              Integer batch, Location at) {
  return adjoint("convolve_filter_adjoint", x, filters, border, filtering, batch.value, true, at);
}

}  // namespace pinion
