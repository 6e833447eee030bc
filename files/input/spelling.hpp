#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace outboxlab::files {

using words = std::vector<std::string_view>;

/// The position of `typed` among the words, whatever its case and whether it has "-", "_" or spaces between its parts.
std::optional<std::size_t> match(std::string_view typed, const words& valid);

/// A word that is at most two letters off.
std::optional<std::string_view> near_miss(std::string_view typed, const words& valid);

/// `unknown NOUN "typed"; did you mean "nearest"?`, with all the words if they are few.
std::string unknown(std::string_view noun, std::string_view typed, const words& valid);

/// As `match`, but throws `input_error`.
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
