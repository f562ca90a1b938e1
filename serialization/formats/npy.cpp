#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string_view>

#include "atomic_file.hpp"
#include "input_file.hpp"
#include "ir/elements.hpp"
#include "ir/fail.hpp"
#include "ir/limits.hpp"
#include "npy_header.hpp"
#include "pinion/formats.hpp"

namespace pinion {
namespace {

using formats::InputFile;
using formats::NpyHeader;

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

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

/// Fills `values` in row-major order, leaving the bytes of each as they are in the file.
void read_in_order(InputFile& file, const NpyHeader& header, std::span<std::byte> values) {
  if (!header.fortran_order) return file.read(values.data(), values.size());
  const std::size_t size = values.size() / header.shape.count();
  std::vector<std::byte> chunk(size << 16);
  FortranWalk walk(header.shape);
  for (std::size_t done = 0; done < values.size(); done += chunk.size()) {
    chunk.resize(std::min(chunk.size(), values.size() - done));
    file.read(chunk.data(), chunk.size());
    for (std::size_t at = 0; at < chunk.size(); at += size)
      std::copy_n(&chunk[at], size, &values[walk.next() * size]);
  }
}

/// `word` is the size of a real number, of which a complex one has two.
void read_values(InputFile& file, const NpyHeader& header, std::ptrdiff_t word, std::span<std::byte> values) {
  read_in_order(file, header, values);
  if (header.dtype[0] != (native_order == '<' ? '>' : '<')) return;
  for (auto first = values.begin(); first != values.end(); first += word) std::reverse(first, first + word);
}

Array read_elements(InputFile& file, const NpyHeader& header, const FieldType& type) {
  return Array::filled_by(type, [&](std::span<std::byte> values) {
    read_values(file, header, size_of(ir::part_of(type.element)), values);
    if (type.element != Element::Bool) return;
    for (std::byte& value : values) value = std::min(value, std::byte{1});  // NumPy lets any byte be true.
  });
}

/// Reads integers that are no element type, as floats from which `type` is at most one rounding away.
template <class Stored>
Array read_as_floats(InputFile& file, const NpyHeader& header, const FieldType& type) {
  std::vector<Stored> values(type.count());
  read_values(file, header, sizeof(Stored), std::as_writable_bytes(std::span(values)));
  if (ir::part_of(type.element) == Element::Float32)
    return {type.grid, type.tensor, std::vector<float>(values.begin(), values.end())};
  return {type.grid, type.tensor, std::vector<double>(values.begin(), values.end())};
}

struct Dtype {
  char kind;
  std::size_t size;
  std::optional<Element> element;  ///< If a field can hold it as it is.
  Array (*read)(InputFile&, const NpyHeader&, const FieldType&) = read_elements;

  std::string code() const { return fmt::format("{}{}", kind, size); }
};

constexpr std::array dtypes{
    Dtype{'f', 2, Element::Float16},
    Dtype{'f', 4, Element::Float32},
    Dtype{'f', 8, Element::Float64},
    Dtype{'c', 8, Element::Complex64},
    Dtype{'c', 16, Element::Complex128},
    Dtype{'b', 1, Element::Bool},
    Dtype{'i', 1, std::nullopt, read_as_floats<std::int8_t>},
    Dtype{'i', 2, std::nullopt, read_as_floats<std::int16_t>},
    Dtype{'i', 4, Element::Int32},
    Dtype{'i', 8, std::nullopt, read_as_floats<std::int64_t>},
    Dtype{'u', 1, Element::UInt8},
    Dtype{'u', 2, std::nullopt, read_as_floats<std::uint16_t>},
    Dtype{'u', 4, std::nullopt, read_as_floats<std::uint32_t>},
    Dtype{'u', 8, std::nullopt, read_as_floats<std::uint64_t>},
};

const Dtype& find_dtype(std::string_view name) {
  if (name.find_first_of("<>|=") == 0) {
    const auto found = std::ranges::find(dtypes, name.substr(1), &Dtype::code);
    if (found != dtypes.end()) return *found;
  }
  fail("its dtype is '{}', not a boolean, or an integer, float or complex number with parts of up to 64 bits",
       name);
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
    fail("its dtype is '{}', which no field holds; read_npy(path, Element::Float32) converts it",
         header.dtype);
  }
  const Element element = wanted ? *wanted : *dtype.element;
  if (dtype.kind == 'c' && !is_complex(element))
    fail("its dtype is '{}', and complex numbers do not convert to {}", header.dtype, to_string(element));

  const FieldType type = field_type(header.shape, dtype.element.value_or(element));
  const std::uint64_t needed = type.count() * dtype.size;
  if (needed > file.bytes_left()) {
    fail("it is truncated: the shape {} needs {} bytes of values, and it has {}", to_string(header.shape),
         needed, file.bytes_left());
  }
  return dtype.read(file, header, type).as(element);
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  return formats::decode_file(path, [](InputFile& file) { return decode(file, std::nullopt); });
}

Array read_npy(const std::filesystem::path& path, Element element) {
  return formats::decode_file(path, [&](InputFile& file) { return decode(file, element); });
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  const Element stored = array.element() == Element::Color ? Element::UInt8 : array.element();
  const Dtype& dtype = *std::ranges::find(dtypes, stored, &Dtype::element);
  const NpyHeader header{.dtype = (dtype.size == 1 ? '|' : native_order) + dtype.code(),
                         .shape = array.type().axes()};
  runtime::write_atomically(path, runtime::Durability::SurvivesKill, [&](std::ostream& file) {
    file << encode(header);
    file.write(reinterpret_cast<const char*>(array.bytes().data()), std::ssize(array.bytes()));
  });
}

}  // namespace pinion
