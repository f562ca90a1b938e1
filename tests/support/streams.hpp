#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "pinion/ports.hpp"

namespace pinion::testing {

inline Hooks hooks_for(const std::shared_ptr<int>& count) {
  return {[=] { *count = 0; }, [=] { return std::to_string(*count); },
          [=](const std::string& text) { *count = std::stoi(text); }};
}

/// A stream whose frame k holds 10 + k everywhere. It goes by its own position, so a frame that is lost or
/// repeated shows.
struct CountingSource {
  Sensor sensor() const {
    return {[position = position](Frame& frame) {
              std::ranges::fill(frame.values<float>(), 10 + (*position)++);
              return true;
            },
            hooks_for(position)};
  }

  std::shared_ptr<int> position = std::make_shared<int>(0);
};

/// Notes the last number of each frame.
struct Recorder {
  Actuator actuator() const {
    return [seen = seen](const Frame& frame) { seen->push_back(frame.values<float>().back()); };
  }

  std::shared_ptr<std::vector<float>> seen = std::make_shared<std::vector<float>>();
};

/// Gives the sum of the first numbers of all its inputs so far.
struct RunningTotal {
  HostOperator function() const {
    return {[total = total](const std::vector<Array>& inputs) {
              *total += static_cast<int>(inputs[0].at(0));
              return Array({}, std::vector{static_cast<float>(*total)});
            },
            hooks_for(total)};
  }

  std::shared_ptr<int> total = std::make_shared<int>(0);
};

}  // namespace pinion::testing
