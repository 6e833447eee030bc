#pragma once

#include <functional>
#include <mutex>
#include <string>

namespace outboxlab::servers {

/// What a program prints. Of a flood it keeps only the start and the end. Any thread may use it.
class capped_output {
 public:
  /// The bytes that are kept at each end.
  static constexpr std::size_t kept = 100'000;

  using censor = std::function<std::string(std::string)>;

  void append(std::string_view bytes);
  /// `hide` may take secrets of up to 1,000 bytes out of the text, even one that lies where the text is cut.
  [[nodiscard]] std::string text(const censor& hide = std::identity()) const;

 private:
  mutable std::mutex guard_;
  std::string start_;
  std::string end_;
  std::size_t left_out_ = 0;
};

}  // namespace outboxlab::servers
