#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct st_mysql;

namespace outboxlab::servers::mysql {

using row = std::vector<std::string>;
using rows = std::vector<row>;

struct refusal : std::runtime_error {
  refusal(const std::string& text, unsigned error_code) : runtime_error(text), code(error_code) {}

  unsigned code;
};

struct login {
  /// The path of the server's Unix socket.
  std::string socket;
  std::string user;
  std::string password = {};
  std::string database = {};
};

/// A blocking connection that runs SQL text. Each function throws `refusal`.
class connection {
 public:
  explicit connection(const login& given);

  /// Runs one statement or several, and returns the rows of the last that has any columns. NULL is an empty string.
  rows run(const std::string& sql);

  /// Quotes the text as an SQL string, or as a name.
  [[nodiscard]] std::string literal(const std::string& text) const;
  static std::string identifier(const std::string& text);

 private:
  [[noreturn]] void fail() const;

  std::unique_ptr<st_mysql, void (*)(st_mysql*)> handle_;
};

}  // namespace outboxlab::servers::mysql
