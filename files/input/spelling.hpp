#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace outboxlab::files {

using words = std::vector<std::string_view>;

/// The position of `typed` in `valid`, ignoring case, "-", "_" and spaces.
std::optional<std::size_t> match(std::string_view typed, const words& valid);

/// The first valid word that differs from `typed` by at most two letters.
std::optional<std::string_view> near_miss(std::string_view typed, const words& valid);

/// The error text `unknown NOUN "typed"; did you mean "nearest"?`. It also lists the valid words if they are few.
std::string unknown(std::string_view noun, std::string_view typed, const words& valid);

/// Like `match`, but throws `input_error` if no word matches.
std::size_t require_match(std::string_view noun, std::string_view typed, const words& valid, const std::string& where);

template <class Range, class Name>
words names_of(const Range& range, Name name) {
  words names;
  for (const auto& each : range) {
    names.emplace_back(std::invoke(name, each));
  }
  return names;
}

}  // namespace outboxlab::files
