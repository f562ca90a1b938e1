#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

namespace pinion::kernels {

/// Indented OpenCL C text. Nothing that a user wrote, not even a name, goes into it.
class Source {
 public:
  /// Closes its brace when it goes out of scope.
  class [[nodiscard]] Block {
   public:
    explicit Block(Source& source) : source_(source) { ++source_.depth_; }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() {
      --source_.depth_;
      source_.add("}");
    }

   private:
    Source& source_;
  };

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    add(fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  Block block(fmt::format_string<Args...> head, Args&&... args) {
    const std::string text = fmt::format(head, std::forward<Args>(args)...);
    add(text.empty() ? "{" : text + " {");
    return Block(*this);
  }

  std::string fresh_name() { return fmt::format("v{}", names_++); }

  /// Declares a value and returns its name. It is not const, as Clang would try to fold each condition
  /// through all the values behind it, in a time that is exponential in their depth.
  std::string define(const std::string& type, const std::string& value) {
    std::string name = fresh_name();
    line("{} {} = {};", type, name, value);
    return name;
  }

  const std::string& text() const { return text_; }

 private:
  void add(const std::string& line) { text_.append(2 * depth_, ' ').append(line).push_back('\n'); }

  std::string text_;
  std::size_t depth_ = 0;
  std::size_t names_ = 0;
};

}  // namespace pinion::kernels
