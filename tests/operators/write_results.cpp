// Runs the cases in the interpreter, and writes their inputs and results for check_references.py.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cases.hpp"
#include "ir/access.hpp"
#include "ir/check.hpp"
#include "pinion/interpreter.hpp"

namespace pinion::testing {
namespace {

/// Appends the bytes of `array` to `numbers`, and says how to find them.
nlohmann::json written(const Array& array, std::ofstream& numbers) {
  const std::int64_t offset = numbers.tellp();
  numbers.write(reinterpret_cast<const char*>(array.bytes().data()), std::ssize(array.bytes()));
  return {
      {"offset", offset}, {"element", to_string(array.element())}, {"shape", array.type().axes().extents()}};
}

Array result_of(const Case& use) {
  Graph graph;
  const Field result = graph.probe("result", use.build(as_parameters(graph, use.inputs)));
  if (to_string(result.type()) != use.type) throw Error(to_string(result.type()) + " is not " + use.type);
  ir::check(*ir::Access::graph(graph));
  return Interpreter(graph).read("result");
}

nlohmann::json entry_for(const Case& use, std::ofstream& numbers) {
  nlohmann::json entry = {{"name", use.name},
                          {"reference", use.reference},
                          {"tolerance", use.tolerance},
                          {"inputs", nlohmann::json::array()}};
  for (const Array& input : use.inputs) entry["inputs"].push_back(written(input, numbers));
  try {
    entry["result"] = written(result_of(use), numbers);
  } catch (const std::exception& error) {
    entry["error"] = error.what();
  }
  return entry;
}

void write_results(const std::filesystem::path& folder, const std::string& name_part) {
  std::ofstream numbers(folder / "numbers.bin", std::ios::binary);
  std::ofstream index(folder / "index.json");
  numbers.exceptions(std::ios::failbit | std::ios::badbit);
  index.exceptions(std::ios::failbit | std::ios::badbit);
  nlohmann::json entries = nlohmann::json::array();
  for (const Case& use : all_cases()) {
    if (use.name.find(name_part) != std::string::npos) entries.push_back(entry_for(use, numbers));
  }
  index << entries;
  numbers.close();
  index.close();
}

}  // namespace
}  // namespace pinion::testing

int main(int count, char** arguments) try {
  if (count != 2 && count != 3) throw pinion::Error("usage: operator_results FOLDER [PART_OF_A_NAME]");
  pinion::testing::write_results(arguments[1], count == 3 ? arguments[2] : "");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
