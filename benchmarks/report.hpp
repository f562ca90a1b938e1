#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>

namespace pinion::bench {

/// The results so far. Each row is printed and saved as it ends, so that a run cut short leaves what it has.
class Report {
 public:
  /// A list in the JSON file, and how it is printed.
  struct Table {
    std::string key;
    std::string heading;
    std::function<std::string(const nlohmann::json& row)> line;
  };

  /// With an empty path nothing is saved.
  explicit Report(std::string path) : path_(std::move(path)) {}

  /// Adds the row that `measure` returns. If it throws, the row holds just the name and an `error`.
  void add(const Table& table, const std::string& name, const std::function<nlohmann::json()>& measure);
  bool has_errors() const { return has_errors_; }

  nlohmann::json contents;

 private:
  std::string path_;
  bool has_errors_ = false;
};

}  // namespace pinion::bench
