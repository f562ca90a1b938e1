#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace pinion::kernels {

/// How a value runs across the lanes of a vector.
enum class Form : std::uint8_t {
  Uniform,  ///< The same in each; the text is a scalar.
  Pattern,  ///< An index at fixed offsets from that of lane 0, which is the text.
  Vector,
};

/// The form of a number that differs between `lanes`. With one lane, every value is a scalar.
inline Form varying(int lanes) { return lanes == 1 ? Form::Uniform : Form::Vector; }

/// A printed value: a name or a literal.
struct Code {
  std::string text;
  Form form = Form::Uniform;
  std::vector<std::int64_t> offsets;

  /// An index's text leaves this residue modulo this modulus. A modulus of 0 means that it is the residue.
  std::int64_t modulus = 1;
  std::int64_t residue = 0;

  /// What a vector of indices can be taken for when the text `when` holds, as it does away from edges.
  std::shared_ptr<const Code> usually;
  std::string when;

  bool is_multiple_of(std::int64_t number) const { return modulus % number == 0 && residue % number == 0; }
};

/// The index that is `text`, a multiple of `multiple`, in lane 0, and rises by one a lane.
inline Code ramp(std::string text, int lanes, std::int64_t multiple = 1) {
  Code code{std::move(text), lanes == 1 ? Form::Uniform : Form::Pattern, {}, multiple};
  for (int lane = 0; lane < lanes && lanes > 1; ++lane) code.offsets.push_back(lane);
  return code;
}

}  // namespace pinion::kernels
