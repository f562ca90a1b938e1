#pragma once

#include <array>
#include <limits>
#include <map>

#include "cases.hpp"

namespace pinion::testing {

inline constexpr double infinite = std::numeric_limits<double>::infinity();
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::array real_elements = {Element::Float32, Element::Float64, Element::Float16,
                                             Element::Int32,   Element::UInt8,   Element::Bool,
                                             Element::Color};
inline constexpr std::array complex_elements = {Element::Complex64, Element::Complex128};
inline constexpr std::array every_element = {Element::Float32,   Element::Float64,    Element::Float16,
                                             Element::Int32,     Element::UInt8,      Element::Bool,
                                             Element::Complex64, Element::Complex128, Element::Color};

struct BorderMode {
  Border border;
  /// Its name in scipy.ndimage, with quotes.
  const char* mode;
};
inline constexpr std::array<BorderMode, 4> border_modes = {{{Border::Zero, "'grid-constant'"},
                                                            {Border::Clamp, "'nearest'"},
                                                            {Border::Cyclic, "'grid-wrap'"},
                                                            {Border::Mirror, "'mirror'"}}};

/// An expression of the fields `a`, `b` and `c`, with its text.
struct Use {
  std::string text;
  std::function<Field(const Field&, const Field&, const Field&)> build;
};

#define USE(...)                                                              \
  ::pinion::testing::Use {                                                    \
    #__VA_ARGS__,                                                             \
        [=]([[maybe_unused]] const Field& a, [[maybe_unused]] const Field& b, \
            [[maybe_unused]] const Field& c) -> Field { return __VA_ARGS__; } \
  }

struct UseAndReference {
  Use use;
  std::string reference;
};

/// Adds cases that are named by their expressions. The other members change the case that was added last.
class CaseList {
 public:
  explicit CaseList(std::vector<Case>& cases) : cases_(cases) {}

  /// An exact case, for the interpreter alone.
  CaseList& add(std::vector<Array> inputs, const Use& use, const std::string& reference,
                const FieldType& type);
  /// One case for each use, and last one that stacks them all, so that a device needs only one kernel.
  CaseList& add_each(const std::vector<Array>& inputs, const std::vector<UseAndReference>& uses,
                     const FieldType& type, double tolerance = 0);

  CaseList& within(double tolerance);
  /// For functions that a device may round differently.
  CaseList& inexact();
  CaseList& on_device(bool runs_there = true);
  /// On a device once in `period` calls. A period that shares no factor with the loops around it mixes them.
  CaseList& on_device_every(int period) { return on_device(turn_++ % period == 0); }

 private:
  std::vector<Case>& cases_;
  std::map<std::string, int> uses_of_name_;
  int turn_ = 0;
};

/// Odd and degenerate shapes, with small and large tensors, in every element type.
std::vector<FieldType> awkward_types();
FieldType with_element(FieldType type, Element element);
FieldType with_grid(FieldType type, Shape grid);

/// The element of a sum, and that of a quotient.
Element sum_of(Element element);
Element quotient_of(Element element);
/// A few units in the last place of `element`, or two steps of a colour.
double rounding_of(Element element);

/// A 1-D array of `values`, repeated until the row is long enough for a device's vectors.
Array row_of(const std::vector<double>& values, Element element = Element::Float32);
/// Two square arrays that hold every pair of `values` between them.
std::vector<Array> all_pairs(const std::vector<double>& values, Element element);

/// Python for the numbers that the input `name` stands for, in the type that they are computed in.
std::string as_numbers(const std::string& name, Element element);
/// Python for `numbers` as a result of `element` holds them.
std::string as_stored(const std::string& numbers, Element element);
/// A Python list.
std::string listed(const Shape& shape);

}  // namespace pinion::testing
