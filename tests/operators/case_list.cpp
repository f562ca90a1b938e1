#include "case_list.hpp"

namespace pinion::testing {

CaseList& CaseList::add(std::vector<Array> inputs, const Use& use, const std::string& reference,
                        const FieldType& type) {
  std::string name = use.text + " of";
  for (const Array& input : inputs) name += " " + to_string(input.type());
  if (const int count = ++uses_of_name_[name]; count > 1) name += " #" + std::to_string(count);
  const auto build = [use](Fields fields) {
    fields.resize(3);
    return use.build(fields[0], fields[1], fields[2]);
  };
  cases_.push_back({name, std::move(inputs), build, reference, to_string(type)});
  return on_device(false);
}

CaseList& CaseList::add_each(const std::vector<Array>& inputs, const std::vector<UseAndReference>& uses,
                             const FieldType& type, double tolerance) {
  std::string references;
  for (const auto& [use, reference] : uses) {
    add(inputs, use, as_stored(reference, type.element), type).within(tolerance);
    references += cases_.back().reference + ", ";
  }
  const auto build_all = [uses](const Field& a, const Field& b, const Field& c) {
    Fields results;
    for (const UseAndReference& each : uses) results.push_back(each.use.build(a, b, c));
    return stack(results);
  };
  return add(inputs, {uses[0].use.text + " and the like", build_all}, "np.stack([" + references + "])",
             with_grid(type, concatenate({uses.size()}, type.grid)))
      .within(tolerance);
}

CaseList& CaseList::within(double tolerance) {
  cases_.back().tolerance = tolerance;
  return *this;
}

CaseList& CaseList::inexact() {
  cases_.back().has_exact_operations = false;
  return *this;
}

CaseList& CaseList::on_device(bool runs_there) {
  cases_.back().runs_on_device = runs_there;
  return *this;
}

std::vector<FieldType> awkward_types() {
  const std::vector<FieldType> shapes = {{{}, {}},         {{}, {35}},         {{1}, {}},    {{37}, {}},
                                         {{3, 19}, {3}},   {{1, 1}, {2, 1}},   {{5, 1}, {}}, {{2, 3}, {5, 7}},
                                         {{2, 3, 17}, {}}, {{3, 1, 2}, {2, 2}}};
  std::vector<FieldType> types;
  for (const FieldType& shape : shapes) {
    for (const Element element : every_element) types.push_back(with_element(shape, element));
  }
  return types;
}

FieldType with_element(FieldType type, Element element) {
  type.element = element;
  return type;
}

FieldType with_grid(FieldType type, Shape grid) {
  type.grid = std::move(grid);
  return type;
}

Element sum_of(Element element) { return is_integer(element) ? Element::Int32 : quotient_of(element); }

Element quotient_of(Element element) {
  return is_integer(element) || element == Element::Float16 ? Element::Float32 : element;
}

double rounding_of(Element element) {
  if (element == Element::Color) return 0.01;
  return element == Element::Float64 || element == Element::Complex128 ? 2e-15 : 1e-6;
}

Array row_of(const std::vector<double>& values, Element element) {
  std::vector<double> row = values;
  while (row.size() <= 16) row.insert(row.end(), values.begin(), values.end());
  return Array({row.size()}, row).as(element);
}

std::vector<Array> all_pairs(const std::vector<double>& values, Element element) {
  std::vector<double> first;
  std::vector<double> second;
  for (const double value : values) {
    first.insert(first.end(), values.size(), value);
    second.insert(second.end(), values.begin(), values.end());
  }
  const Shape grid = {values.size(), values.size()};
  return {Array(grid, first).as(element), Array(grid, second).as(element)};
}

std::string as_numbers(const std::string& name, Element element) {
  if (element == Element::Color) return "from_color(" + name + ")";
  return name + ".astype('" + to_string(sum_of(element)) + "')";
}

std::string as_stored(const std::string& numbers, Element element) {
  return element == Element::Color ? "to_color(" + numbers + ")" : numbers;
}

std::string listed(const Shape& shape) {
  std::string text = "[";
  for (const std::int64_t extent : shape) text += std::to_string(extent) + ", ";
  return text + "]";
}

}  // namespace pinion::testing
