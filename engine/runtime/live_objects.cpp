#include <map>
#include <mutex>
#include <vector>

#include "opencl.hpp"
#include "pinion/opencl_objects.hpp"

namespace pinion {
namespace {

struct Registry {
  struct Entry {
    std::string_view type_name;
    unsigned (*count_references)(const void*);
  };
  std::mutex mutex;
  std::map<const void*, Entry> entries;
};

/// Never destroyed, as a user's global machine may outlive it.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

void runtime::note_live(const void* handle, std::string_view type_name,
                        unsigned (*count_references)(const void*)) {
  const std::scoped_lock lock(registry().mutex);
  registry().entries[handle] = {type_name, count_references};
}

void runtime::note_released(const void* handle) {
  const std::scoped_lock lock(registry().mutex);
  registry().entries.erase(handle);
}

void report_live_objects(const std::function<void(const LiveObject&)>& callback) {
  std::vector<LiveObject> objects;
  try {
    const std::scoped_lock lock(registry().mutex);
    for (const auto& [handle, entry] : registry().entries)
      objects.push_back({handle, entry.type_name, entry.count_references(handle)});
  } catch (const cl::Error& error) {
    runtime::rethrow(error);
  }
  // Outside the lock, so that the callback may use Pinion.
  for (const LiveObject& object : objects) callback(object);
}

}  // namespace pinion
