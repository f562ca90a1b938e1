#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "atomic_file.hpp"
#include "input_file.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "npy_header.hpp"
#include "pinion/formats.hpp"

namespace pinion {
namespace {

using formats::InputFile;
using formats::NpyHeader;

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Boolean {
  explicit operator double() const { return byte != 0; }

  std::uint8_t byte;
};

struct Float16 {
  explicit operator double() const {
    using Limits = std::numeric_limits<double>;
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double magnitude = exponent == 0    ? std::ldexp(fraction, -24)
                             : exponent != 31 ? std::ldexp(1024 + fraction, exponent - 25)
                             : fraction == 0  ? Limits::infinity()
                                              : Limits::quiet_NaN();
    return bits >> 15 != 0 ? -magnitude : magnitude;
  }

  std::uint16_t bits;
};

/// Walks the row-major positions of an array in Fortran order, where the first axis is the fastest.
class FortranWalk {
 public:
  explicit FortranWalk(const Shape& shape) {
    std::int64_t stride = shape.count();
    for (const std::int64_t extent : shape) axes_.push_back({extent, stride /= extent});
  }

  std::int64_t next() {
    const std::int64_t current = position_;
    for (Axis& axis : axes_) {
      position_ += axis.stride;
      if (++axis.index < axis.extent) break;
      position_ -= axis.extent * axis.stride;
      axis.index = 0;
    }
    return current;
  }

 private:
  struct Axis {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t index = 0;
  };

  std::vector<Axis> axes_;
  std::int64_t position_ = 0;
};

template <class Stored, Real T>
Array read_converted(InputFile& file, const NpyHeader& header, const FieldType& type) {
  using Bytes = std::array<std::byte, sizeof(Stored)>;
  // Numbers convert directly, since a 64-bit integer would round twice by way of double.
  using Via = std::conditional_t<std::is_arithmetic_v<Stored>, Stored, double>;
  const bool swapped = header.dtype[0] == (native_order == '<' ? '>' : '<');

  std::vector<T> values(type.count());
  std::vector<Bytes> chunk(std::min<std::size_t>(values.size(), 1 << 16));
  FortranWalk walk(header.shape);
  for (std::size_t done = 0; done < values.size(); done += chunk.size()) {
    chunk.resize(std::min(chunk.size(), values.size() - done));
    file.read(chunk.data(), chunk.size() * sizeof(Bytes));
    for (std::size_t at = 0; at < chunk.size(); ++at) {
      if (swapped) std::ranges::reverse(chunk[at]);
      values[header.fortran_order ? walk.next() : done + at] =
          static_cast<T>(static_cast<Via>(std::bit_cast<Stored>(chunk[at])));
    }
  }
  return {type.grid, type.tensor, std::move(values)};
}

template <class Stored>
Array read_values(InputFile& file, const NpyHeader& header, const FieldType& type) {
  const std::uint64_t needed = type.count() * sizeof(Stored);
  if (needed > file.bytes_left()) {
    fail("it is truncated: the shape {} needs {} bytes of values, and it has {}", to_string(header.shape),
         needed, file.bytes_left());
  }
  return type.element == Element::Float32 ? read_converted<Stored, float>(file, header, type)
                                          : read_converted<Stored, double>(file, header, type);
}

struct Dtype {
  std::string_view code;
  Array (*read)(InputFile&, const NpyHeader&, const FieldType&);
  std::optional<Element> element;  ///< If a field can hold it as it is.
};

constexpr std::array dtypes{
    Dtype{"f4", read_values<float>, Element::Float32},
    Dtype{"f8", read_values<double>, Element::Float64},
    Dtype{"f2", read_values<Float16>},
    Dtype{"b1", read_values<Boolean>},
    Dtype{"i1", read_values<std::int8_t>},
    Dtype{"i2", read_values<std::int16_t>},
    Dtype{"i4", read_values<std::int32_t>},
    Dtype{"i8", read_values<std::int64_t>},
    Dtype{"u1", read_values<std::uint8_t>},
    Dtype{"u2", read_values<std::uint16_t>},
    Dtype{"u4", read_values<std::uint32_t>},
    Dtype{"u8", read_values<std::uint64_t>},
};

const Dtype& find_dtype(std::string_view name) {
  if (name.find_first_of("<>|=") == 0) {
    const auto found = std::ranges::find(dtypes, name.substr(1), &Dtype::code);
    if (found != dtypes.end()) return *found;
  }
  fail("its dtype is '{}', not a boolean, an integer or a real float of up to 64 bits", name);
}

FieldType field_type(const Shape& shape, Element element) {
  const auto split = shape.begin() + static_cast<std::ptrdiff_t>(std::min(shape.rank(), ir::max_grid_rank));
  FieldType type{std::vector(shape.begin(), split), std::vector(split, shape.end()), element};
  if (const auto limit = ir::unmet_limit(type)) {
    fail("its shape is {}, and a field has {}", to_string(shape), *limit);
  }
  return type;
}

Array decode(InputFile& file, std::optional<Element> wanted) {
  const NpyHeader header = formats::read_npy_header(file);
  const Dtype& dtype = find_dtype(header.dtype);
  if (!wanted && !dtype.element) {
    fail("its dtype is '{}', not float32 or float64; read_npy(path, Element::Float32) converts it",
         header.dtype);
  }
  return dtype.read(file, header, field_type(header.shape, wanted ? *wanted : *dtype.element));
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  return formats::decode_file(path, [](InputFile& file) { return decode(file, std::nullopt); });
}

Array read_npy(const std::filesystem::path& path, Element element) {
  return formats::decode_file(path, [&](InputFile& file) { return decode(file, element); });
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  const NpyHeader header{.dtype = fmt::format("{}f{}", native_order, size_of(array.element())),
                         .shape = array.type().axes()};
  runtime::write_atomically(path, runtime::Durability::SurvivesKill, [&](std::ostream& file) {
    file << encode(header);
    file.write(reinterpret_cast<const char*>(array.bytes().data()), std::ssize(array.bytes()));
  });
}

}  // namespace pinion
