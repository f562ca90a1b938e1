#include <bit>
#include <complex>
#include <numbers>

#include "interpreter/evaluator.hpp"
#include "ir/fail.hpp"

namespace pinion::interpreter {
namespace {

using Complex = std::complex<double>;

/// Unlike `Array::to_vector`, it takes an operand with more grid axes than a user's field may have.
std::vector<double> numbers_of(const Array& array) {
  std::vector<double> numbers(array.type().count());
  for (std::size_t k = 0; k < numbers.size(); ++k)
    numbers[k] = ir::read_number(array.element(), array.bytes().data(), k);
  return numbers;
}

/// Complex numbers on a row-major grid.
struct Signal {
  std::vector<std::int64_t> extents;
  std::vector<Complex> values;
};

/// The first `length` terms of the transform along `axis` of a signal with that `period`. A shorter signal
/// holds the first half of one whose second is its conjugate mirror image.
Signal transformed(const Signal& from, std::size_t axis, std::int64_t period, std::int64_t length, int sign) {
  std::vector<Complex> roots(period);
  for (std::int64_t k = 0; k < period; ++k)
    roots[k] = std::polar(1.0, sign * 2 * std::numbers::pi * k / period);
  const std::int64_t given = from.extents[axis];
  std::int64_t stride = 1;
  for (std::size_t later = axis + 1; later < from.extents.size(); ++later) stride *= from.extents[later];
  Signal to{from.extents, std::vector<Complex>(from.values.size() / given * length)};
  to.extents[axis] = length;
  for (std::int64_t flat = 0; flat < std::ssize(to.values); ++flat) {
    const Complex* line = &from.values[flat / stride / length * given * stride + flat % stride];
    for (std::int64_t p = 0, k = flat / stride % length; p < period; ++p)
      to.values[flat] +=
          (p < given ? line[p * stride] : std::conj(line[(period - p) * stride])) * roots[k * p % period];
  }
  return to;
}

Signal signal_of(const Array& array) {
  const std::vector<double> numbers = numbers_of(array);
  const bool is_real = array.tensor().rank() == 0;
  Signal signal{array.grid().extents(), {}};
  for (std::size_t k = 0; k < numbers.size(); k += is_real ? 1 : 2)
    signal.values.emplace_back(numbers[k], is_real ? 0 : numbers[k + 1]);
  return signal;
}

/// The transform along each of `axes`, on `grid`.
Signal transformed(Signal signal, std::uint32_t axes, const Shape& grid, int sign) {
  for (std::size_t axis = 0; axis < grid.rank(); ++axis) {
    if ((axes >> axis & 1) != 0)
      signal = transformed(signal, axis, std::max(grid[axis], signal.extents[axis]), grid[axis], sign);
  }
  return signal;
}

Array array_of_signal(const FieldType& type, const Signal& signal) {
  std::vector<double> results;
  for (const Complex value : signal.values) {
    results.push_back(value.real());
    if (type.tensor.rank() > 0) results.push_back(value.imag());
  }
  return array_of(type, results);
}

Array fft(const ir::Node& node, const Array& operand) {
  const int sign = node.call->inverse ? 1 : -1;
  return array_of_signal(node.type, transformed(signal_of(operand), node.call->axes, node.type.grid, sign));
}

Array filter(const ir::Node& node, const Array& signal, const Array& factor) {
  const std::uint32_t axes = node.call->axes;
  std::vector<std::int64_t> extents = node.type.grid.extents();
  const auto points =
      static_cast<double>(Shape(std::vector(extents.end() - std::popcount(axes), extents.end())).count());
  if (node.type.tensor.rank() == 0) extents.back() = extents.back() / 2 + 1;
  Signal spectrum = transformed(signal_of(signal), axes, extents, -1);
  const Signal factors = signal_of(factor);
  for (std::int64_t k = 0; k < std::ssize(spectrum.values); ++k) {
    const std::size_t at = k / extents.back() * factors.extents.back() + k % extents.back();
    spectrum.values[k] *= factors.values[at % factors.values.size()] / points;
  }
  return array_of_signal(node.type, transformed(spectrum, axes, node.type.grid, 1));
}

Array gemm(const ir::Node& node, const Array& a, const Array& b) {
  const std::vector<double> left = numbers_of(a);
  const std::vector<double> right = numbers_of(b);
  const std::size_t inner = a.grid().extents().back();
  const std::size_t columns = b.grid().extents().back();
  const std::size_t rows = a.grid()[a.grid().rank() - 2];
  std::vector<double> results(node.type.count());
  for (std::size_t row = 0; row < results.size() / columns; ++row) {
    // The remainders repeat an operand that all batches share.
    const double* matrix = &right[row / rows * inner * columns % right.size()];
    for (std::size_t k = 0; k < inner; ++k) {
      const double factor = left[(row * inner + k) % left.size()];
      for (std::size_t column = 0; column < columns; ++column)
        results[row * columns + column] += factor * matrix[k * columns + column];
    }
  }
  return array_of(node.type, results);
}

}  // namespace

Array evaluate_call(const ir::Node& node, const Arrays& arrays) {
  const auto operand = [&](std::size_t k) -> const Array& { return arrays.at(node.call->operands[k]); };
  switch (node.call->routine) {
    case ir::Routine::Fft:
      return node.call->is_filter() ? filter(node, operand(0), operand(1)) : fft(node, operand(0));
    case ir::Routine::Gemm: return gemm(node, operand(0), operand(1));
    default: fail("the interpreter cannot run the OpenCL C of {}; compile the graph", ir::describe(node));
  }
}

}  // namespace pinion::interpreter
