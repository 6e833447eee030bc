#include "files/input/spelling.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "files/input/input_error.hpp"

namespace outboxlab::files {
namespace {

std::string letters_of(std::string_view word) {
  std::string letters;
  for (const char each : word) {
    if (each != '-' && each != '_' && each != ' ') {
      letters += static_cast<char>(std::tolower(static_cast<unsigned char>(each)));
    }
  }
  return letters;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = std::exchange(diagonal, row[column]) + (letter == to[column - 1] ? 0 : 1);
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

/// The part of a path after its last dot. The most common mistake is the right key in the wrong table.
std::string_view tail_of(std::string_view path) { return path.substr(path.rfind('.') + 1); }

}  // namespace

std::optional<std::size_t> match(std::string_view typed, const words& valid) {
  const auto found = std::ranges::find(valid, letters_of(typed), letters_of);
  return found != valid.end() ? std::optional(static_cast<std::size_t>(found - valid.begin())) : std::nullopt;
}

std::optional<std::string_view> near_miss(std::string_view typed, const words& valid) {
  const std::string letters = letters_of(typed.substr(0, 80));
  const auto found = std::ranges::find_if(
      valid, [&letters](std::string_view word) { return edit_distance(letters, letters_of(word)) <= 2; });
  return found != valid.end() ? std::optional(*found) : std::nullopt;
}

std::string unknown(std::string_view noun, std::string_view typed, const words& valid) {
  constexpr std::size_t longest_shown = 80;
  constexpr std::size_t most_listed = 12;
  typed = typed.substr(0, longest_shown);
  std::string text = fmt::format("unknown {} {:?}", noun, typed);
  if (valid.empty()) {
    return text;
  }
  const std::string letters = letters_of(typed);
  const auto distance = [&letters](std::string_view word) {
    const std::string other = letters_of(word);
    const bool extends = other.starts_with(letters) || letters.starts_with(other);
    return (extends ? 0 : 2 * edit_distance(tail_of(letters), tail_of(other))) + edit_distance(letters, other);
  };
  const std::string_view nearest = std::ranges::min(valid, {}, distance);
  const bool lists = valid.size() > 1 && valid.size() <= most_listed;
  // Suggest the nearest word only if it is close. A very different word would mislead.
  if (distance(nearest) < (lists ? 2 * letters_of(nearest).size() : 4 + letters_of(tail_of(nearest)).size()) ||
      tail_of(letters) == tail_of(letters_of(nearest))) {
    text += fmt::format("; did you mean \"{}\"?", nearest);
  }
  if (lists) {
    text += fmt::format(" (one of: {})", fmt::join(valid, ", "));
  }
  return text;
}

std::size_t require_match(std::string_view noun, std::string_view typed, const words& valid, const std::string& where) {
  if (const auto found = match(typed, valid)) {
    return *found;
  }
  throw input_error(where, unknown(noun, typed, valid));
}

}  // namespace outboxlab::files
