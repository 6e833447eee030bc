#pragma once

#include <unistd.h>

#include <system_error>
#include <utility>

namespace outboxlab::servers {

/// Owns a file descriptor, and closes it. A negative number means that there is none.
class descriptor {
 public:
  explicit descriptor(int number = -1) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~descriptor() {
    if (number_ >= 0) {
      ::close(number_);
    }
  }

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Returns the result of a system call. If the call has failed, throws `std::system_error` with the text `what`.
template <class Result>
Result checked(Result result, const char* what) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), what);
  }
  return result;
}

}  // namespace outboxlab::servers
