#include "report.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <fstream>
#include <pinion/error.hpp>

namespace pinion::bench {

void Report::add(const Table& table, const std::string& name,
                 const std::function<nlohmann::json()>& measure) {
  if (!contents.contains(table.key)) fmt::print("\n{:24} {}\n", table.key, table.heading);
  nlohmann::json row;
  try {
    row = measure();
    row["name"] = name;
    fmt::print("{:24} {}\n", name, table.line(row));
  } catch (const std::exception& error) {
    row = {{"name", name}, {"error", error.what()}};
  }
  if (row.contains("error")) {
    has_errors_ = true;
    fmt::print("{:24} FAILED: {}\n", name, row["error"].get<std::string>());
  }
  std::fflush(stdout);
  contents[table.key].push_back(row);
  if (path_.empty()) return;
  std::ofstream file(path_);
  file << contents << '\n' << std::flush;
  if (!file) throw Error("cannot write '" + path_ + "'");
}

}  // namespace pinion::bench
