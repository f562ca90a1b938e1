#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pinion/machine.hpp"

namespace pinion::app {

inline std::optional<Role> role_of(const std::vector<FieldInfo>& fields, const std::string& name) {
  const auto found = std::ranges::find(fields, name, &FieldInfo::name);
  return found == fields.end() ? std::nullopt : std::optional(found->role);
}

/// For a message: the names of the fields, or of those with one role.
inline std::string names_of(const std::vector<FieldInfo>& fields, std::optional<Role> role = std::nullopt) {
  std::vector<std::string> names;
  for (const FieldInfo& field : fields) {
    if (!role || field.role == role) names.push_back(field.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace pinion::app
