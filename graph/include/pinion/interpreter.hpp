#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "pinion/graph.hpp"

namespace pinion {

/// Runs a graph on the host, one operator and one point at a time, with no OpenCL. It is slow, and it is the
/// reference for what a `Machine` computes; the members mean the same in both.
class Interpreter {
 public:
  explicit Interpreter(const Graph& graph);
  Interpreter(Interpreter&&) noexcept;
  Interpreter& operator=(Interpreter&&) noexcept;
  ~Interpreter();

  std::uint64_t step(std::int64_t count = 1);
  void reset();
  std::uint64_t steps() const;
  Array read(const std::string& name) const;
  void write(const std::string& name, const Array& value);
  void write(const std::string& name, double value);

 private:
  class Run;
  std::unique_ptr<Run> run_;
};

}  // namespace pinion
