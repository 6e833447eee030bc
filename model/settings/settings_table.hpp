#pragma once

#include <algorithm>

#include "model/settings/setting.hpp"

namespace outboxlab::model {

/// Ties settings to the members of a design. A family describes its design to a table only once. The table then lists
/// the settings, with the members' initial values as defaults. It also copies any given values into the members.
class settings_table {
 public:
  explicit settings_table(values given = {}) : given_(std::move(given)) {}

  setting& flag(std::string path, bool& member, std::string_view doc);
  setting& count(std::string path, std::size_t& member, std::int64_t least, std::int64_t most, std::string_view doc);
  /// A count that may also be one word. The word sets `is_word`, and gives the count its least value.
  setting& count_or_word(std::string path, std::size_t& member, std::int64_t least, std::int64_t most,
                         std::string_view word, bool& is_word, std::string_view doc);
  setting& real(std::string path, double& member, double least, double most, std::string_view doc);
  setting& length(std::string path, sim::duration& member, sim::duration least, std::string_view doc);
  setting& lengths(std::string path, std::vector<sim::duration>& member, std::string_view doc);
  setting& words(std::string path, std::vector<std::string>& member, std::vector<std::string_view> choices,
                 std::string_view doc);

  /// Declares a setting for an enum. `names` are in the order of the enumerators.
  template <class Enum>
  setting& choice(std::string path, Enum& member, std::vector<std::string_view> names, std::string_view doc) {
    auto position = static_cast<std::size_t>(member);
    setting& declared = word(std::move(path), position, std::move(names), doc);
    member = static_cast<Enum>(position);
    return declared;
  }

  [[nodiscard]] std::vector<setting> list() && { return std::move(settings_); }

 private:
  setting& word(std::string path, std::size_t& position, std::vector<std::string_view> names, std::string_view doc);

  template <class Type>
  setting& bind(std::string path, Type& member, std::string_view doc);

  values given_;
  std::vector<setting> settings_;
};

}  // namespace outboxlab::model
