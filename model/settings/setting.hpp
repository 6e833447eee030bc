#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "sim/core/time.hpp"

namespace outboxlab::model {

using value = std::variant<bool, std::int64_t, double, std::string, sim::duration, std::vector<sim::duration>,
                           std::vector<std::string>>;

/// The values of settings, keyed by path, such as "relay.count".
using values = std::map<std::string, value, std::less<>>;

/// Formats a value as a scenario file writes it.
std::string text_of(const value& given);

/// The one declaration of a setting. Parsing, errors, `show`, `advise` and the reference page all read it.
struct setting {
  /// The condition holds if the setting at `path` has a value in `any_of`. `negated` reverses the test.
  struct condition {
    std::string path;
    std::vector<value> any_of;
    bool negated;
  };

  struct remedy {
    value to;
    /// The SQL, in backquotes, or the client setting that the change stands for.
    std::string_view in_practice;
    /// What a design loses by this change, apart from speed. Empty if it loses nothing.
    std::string_view gives_up;
  };

  std::string path;
  std::string_view doc;
  /// The default value, which also gives the setting's type.
  value initial;
  /// Bounds on a number or a length, or on each length of a list.
  value least = {};
  value most = {};
  /// The allowed words, if the setting is a word or a list of words. For a count: the words that it takes besides
  /// numbers.
  std::vector<std::string_view> choices = {};
  std::vector<condition> conditions = {};
  std::vector<remedy> remedies = {};
  bool is_assumption = false;

  setting& when(std::string other, std::vector<value> any_of);
  setting& unless(std::string other, std::vector<value> any_of);
  /// Adds a value that `advise` may try as a fix.
  setting& remedied_by(value to, std::string_view in_practice, std::string_view gives_up = {});
  /// Marks a default that real systems often lack. A passing report then lists this default as an assumption.
  setting& assumed();

  [[nodiscard]] std::string_view table() const { return std::string_view(path).substr(0, path.rfind('.')); }
  [[nodiscard]] std::string_view key() const { return std::string_view(path).substr(path.rfind('.') + 1); }
  /// The conditions in words, such as `relay.source is "scan"`. Empty if there are none.
  [[nodiscard]] std::string conditions_text() const;
};

/// Finds the setting with this path, or returns null.
const setting* find_setting(const std::vector<setting>& settings, std::string_view path);

/// Whether the setting has any effect in this design. `given` has a value for every setting.
bool applies(const setting& one, const std::vector<setting>& settings, const values& given);

/// Says why a setting does not apply, such as `relay.source is "cursor"`. Empty if it does apply.
std::string why_unused(const setting& one, const std::vector<setting>& settings, const values& given);

/// Thrown for a combination of settings that makes no sense. `path` is the setting to blame.
struct bad_design : std::runtime_error {
  bad_design(std::string blamed, const std::string& reason) : runtime_error(reason), path(std::move(blamed)) {}
  std::string path;
};

}  // namespace outboxlab::model
