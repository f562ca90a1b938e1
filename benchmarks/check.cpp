#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <pinion/error.hpp>

namespace pinion::bench {
namespace {

std::vector<std::int64_t> sample_positions(const Shape& grid) {
  std::vector<std::int64_t> positions{0};
  for (const std::int64_t side : grid) {
    std::vector<std::int64_t> corners;
    for (const std::int64_t outer : positions)
      corners.insert(corners.end(), {outer * side, outer * side + side - 1});
    positions = corners;
  }
  for (std::int64_t k = 1; k <= 500; ++k) positions.push_back(k * 2'654'435'761 % grid.count());
  return positions;
}

template <class T>
bool is_sound(const T* values, std::int64_t count) {
  bool sound = true;
#pragma omp parallel for reduction(&& : sound)
  for (std::int64_t at = 0; at < count; ++at) sound = sound && (std::isnormal(values[at]) || values[at] == 0);
  return sound;
}

template <class T>
double largest_difference(const T* expected, const Array& result) {
  const auto* got = reinterpret_cast<const T*>(result.bytes().data());
  const std::int64_t count = result.type().count();
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (std::int64_t at = 0; at < count; ++at) {
    if (got[at] == expected[at]) continue;
    const double error = std::abs(got[at] - expected[at]);
    largest = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(largest, error);
  }
  return largest;
}

}  // namespace

auto Check::with_values(auto function) const {
  return element_ == Element::Float64 ? function(reference_->now<double>(field_))
                                      : function(reference_->now(field_));
}

std::vector<double> Check::sampled() const {
  std::vector<double> values;
  for (const std::int64_t at : positions_)
    values.push_back(with_values([at](const auto* all) -> double { return all[at]; }));
  return values;
}

Check::Check(const HostFields& reference, int field, Element element)
    : reference_(&reference),
      field_(field),
      element_(element),
      positions_(sample_positions(reference.grid)),
      before_(sampled()) {}

void Check::settle() {
  if (!with_values([&](const auto* all) { return is_sound(all, reference_->grid.count()); }))
    throw Error("the reference holds a denormal, an infinity or a NaN");
  const std::vector<double> after = sampled();
  const auto count = static_cast<double>(after.size());
  const double mean = std::reduce(after.begin(), after.end()) / count;
  double variance = 0, change = 0;
  for (std::size_t k = 0; k < after.size(); ++k) {
    variance += std::pow(after[k] - mean, 2) / count;
    change += std::pow(after[k] - before_[k], 2) / count;
  }
  tolerance_ = std::min(std::sqrt(variance) / 100, std::sqrt(change) / 4);
  if (tolerance_ == 0)
    throw Error("the reference has gone flat or stopped changing, so it can show no fault");
}

double Check::largest_error(const Array& result) const {
  return with_values([&](const auto* all) { return largest_difference(all, result); });
}

nlohmann::json Check::samples() const {
  return {{"positions", positions_}, {"values", sampled()}, {"tolerance", tolerance_}};
}

}  // namespace pinion::bench
