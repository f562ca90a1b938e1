#pragma once

#include <fstream>
#include <iterator>

#include "pinion/checkpoint.hpp"
#include "support/device.hpp"
#include "support/models.hpp"

namespace pinion::testing {

/// A small model, saved at step 37.
class SavedRun : public ::testing::Test {
 protected:
  SavedRun() {
    machine.step(37);
    save(machine, path);
  }

  std::string contents() const {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  void overwrite(const std::string& bytes) const { std::ofstream(path, std::ios::binary) << bytes; }

  Graph graph = gray_scott({9, 21}, Border::Mirror);
  Machine machine = compile(graph, with_schedules(Schedules::ForDevice, 5));
  ScratchFolder folder;
  std::filesystem::path path = folder / "run.pinion";
};

}  // namespace pinion::testing
