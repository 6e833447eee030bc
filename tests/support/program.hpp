#pragma once

#include "tests/support/lab.hpp"

namespace outboxlab::tests {

/// Runs the built program, as a user would, in a folder of its own.
class Program : public testing::Test {
 protected:
  struct ran {
    int exit_code;
    std::string out;
    std::string err;
  };

  Program();
  ~Program() override;

  /// Runs a shell command, in which `outboxlab` is the program under test.
  [[nodiscard]] ran shell(const std::string& command) const;
  [[nodiscard]] ran lab(const std::string& arguments) const { return shell("outboxlab " + arguments); }

  void write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const { return text_of_file(folder_ / name); }
  [[nodiscard]] bool exists(const std::string& name) const { return std::filesystem::exists(folder_ / name); }

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
};

}  // namespace outboxlab::tests
