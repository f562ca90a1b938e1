#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "pinion/error.hpp"

namespace pinion::testing {

/// The TypeError thrown by a statement that stands on one line.
class Refusal {
 public:
  Refusal(const std::function<void()>& statement, const std::string& file, int line)
      : place_(file + ":" + std::to_string(line)) {
    try {
      statement();
    } catch (const TypeError& error) {
      message_ = error.what();
    }
  }

  /// Checks the whole message.
  void says(const std::string& name, const std::string& expected, const std::string& got) const {
    EXPECT_EQ(message_, start(name) + expected + ", got " + got);
  }

  /// Checks the place, the operator's name and one telling part.
  void mentions(const std::string& name, const std::string& part) const {
    EXPECT_THAT(message_, ::testing::AllOf(::testing::StartsWith(start(name)), ::testing::HasSubstr(part)));
  }

 private:
  std::string start(const std::string& name) const { return place_ + ": " + name + ": expected "; }

  std::string place_;
  std::string message_ = "nothing was thrown";
};

}  // namespace pinion::testing

#define REFUSAL(...) ::pinion::testing::Refusal([&] { static_cast<void>(__VA_ARGS__); }, __FILE__, __LINE__)
