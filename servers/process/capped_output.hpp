#pragma once

#include <functional>
#include <mutex>
#include <string>

namespace outboxlab::servers {

/// A thread-safe buffer for a program's output. If the output is long, only its start and its end are kept.
class capped_output {
 public:
  /// The number of bytes that are kept at each end.
  static constexpr std::size_t kept = 100'000;

  using censor = std::function<std::string(std::string)>;

  void append(std::string_view bytes);
  /// Returns the output, filtered by `hide`. A secret of up to 1,000 bytes stays hidden even if a cut splits it.
  [[nodiscard]] std::string text(const censor& hide = std::identity()) const;

 private:
  mutable std::mutex guard_;
  std::string start_;
  std::string end_;
  std::size_t left_out_ = 0;
};

}  // namespace outboxlab::servers
