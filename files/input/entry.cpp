#include "files/input/entry.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

#include "files/input/durations.hpp"
#include "files/input/foreign_words.hpp"
#include "files/input/reading.hpp"

namespace outboxlab::files {
namespace {

std::string as_typed(const toml::node& node) {
  std::ostringstream out;
  node.visit([&out](const auto& typed) { out << typed; });
  return out.str().substr(0, 80);
}

double number_in(const entry& given) {
  double number = given.node->value_exact<double>().value_or(NAN);
  if (const auto* integer = given.node->as_integer()) {
    number = static_cast<double>(integer->get());
  } else if (given.node->is_string()) {
    const std::string digits = boost::trim_copy(given.text());
    const char* end = digits.data() + digits.size();
    number = std::from_chars(digits.data(), end, number).ptr == end ? number : NAN;
  }
  if (std::isnan(number)) {
    throw given.error("must be a number, not " + as_typed(*given.node));
  }
  return number;
}

double real_in(const entry& given, double least, double most) {
  const double number = number_in(given);
  if (number < least || number > most) {
    throw given.error(fmt::format("is {}, but must be from {} to {}", as_typed(*given.node), least, most));
  }
  return number;
}

bool flag_in(const entry& given) {
  const auto position = match(given.node->is_string() ? given.text() : as_typed(*given.node),
                              {"false", "true", "no", "yes", "off", "on", "0", "1"});
  if (!position) {
    throw given.error("must be true or false, not " + as_typed(*given.node));
  }
  return *position % 2 == 1;
}

/// Reads a list. The value may be a TOML array, a single value, or a string from a shell such as "[a, b]" or "a,b".
template <class Read>
auto list_in(const entry& given, Read read) {
  std::vector<decltype(read(given))> items;
  if (const toml::array* array = given.node->as_array()) {
    for (const toml::node& each : *array) {
      items.push_back(read(entry{given.path, &each, given.where}));
    }
  } else if (given.node->is_string()) {
    std::vector<std::string> parts;
    boost::split(parts, boost::trim_copy_if(given.text(), boost::is_any_of("[] ")), boost::is_any_of(","));
    for (const std::string& part : parts) {
      const toml::value<std::string> word(part);
      items.push_back(read(entry{given.path, &word, given.where}));
    }
  } else {
    items.push_back(read(given));
  }
  return items;
}

/// Rejects keys with too many dots, because toml++ recurses once for each part of a dotted key, with no limit.
void require_shallow_keys(std::string_view text, const std::string& file) {
  constexpr int most_dots = 64;
  int line = 1;
  int dots = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    line += letter == '\n' ? 1 : 0;
    if (letter == '\n' || (letter == ',' && quote == 0)) {
      dots = 0;
      quote = 0;
    } else if (quote != 0) {
      at += letter == '\\' && quote == '"' && !text.substr(at + 1).starts_with('\n') ? 1U : 0U;
      quote = letter == quote && quote != '#' ? '\0' : quote;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      quote = letter;
    } else if (letter == '.' && !text.substr(at).starts_with("..") && ++dots > most_dots) {
      throw input_error(fmt::format("{}:{}", file, line), fmt::format("a key can have at most {} dots", most_dots));
    }
  }
}

struct reader {
  const entry& given;
  const model::setting& declared;

  model::value operator()(bool /*type*/) const { return flag_in(given); }
  model::value operator()(std::int64_t /*type*/) const {
    return given.count(std::get<std::int64_t>(declared.least), std::get<std::int64_t>(declared.most));
  }
  model::value operator()(double /*type*/) const {
    return real_in(given, std::get<double>(declared.least), std::get<double>(declared.most));
  }
  model::value operator()(const std::string& /*type*/) const { return word(given); }
  model::value operator()(sim::duration /*type*/) const { return length(given); }
  model::value operator()(const std::vector<std::string>& /*type*/) const {
    return list_in(given, [this](const entry& item) { return word(item); });
  }
  model::value operator()(const std::vector<sim::duration>& /*type*/) const {
    constexpr std::size_t most = 100;
    auto lengths = list_in(given, [this](const entry& item) { return length(item); });
    if (lengths.empty() || lengths.size() > most) {
      throw given.error(fmt::format("must have from 1 to {} durations", most));
    }
    return lengths;
  }

  [[nodiscard]] std::string word(const entry& item) const {
    if (const auto meaning = translate_value(declared.path, item.node->value_or(""))) {
      throw item.error(fmt::format("cannot be {}; {}", as_typed(*item.node), *meaning));
    }
    return std::string(declared.choices[item.one_of("value for " + declared.path + ":", declared.choices)]);
  }
  [[nodiscard]] sim::duration length(const entry& item) const {
    return item.length(std::get<sim::duration>(declared.least), std::get<sim::duration>(declared.most));
  }
};

}  // namespace

std::string entry::any_text() const {
  return node->is_number() || node->is_boolean() ? (std::ostringstream() << toml::node_view(node)).str() : text();
}

const toml::table& entry::table() const {
  if (!node->is_table()) {
    throw error("must be a table");
  }
  return *node->as_table();
}

std::string entry::text() const {
  if (!node->is_string()) {
    throw error("must be text in quotes, not " + as_typed(*node));
  }
  return node->as_string()->get();
}

std::int64_t entry::count(std::int64_t least, std::int64_t most) const {
  const double number = real_in(*this, static_cast<double>(least), static_cast<double>(most));
  if (number != std::floor(number)) {
    throw error("must be a whole number, not " + as_typed(*node));
  }
  return static_cast<std::int64_t>(number);
}

sim::duration entry::length(sim::duration least, sim::duration most) const {
  const sim::duration read = parse_duration(node->is_number() ? as_typed(*node) : text(), where + ": " + path);
  if (read < least || read > most) {
    throw error(fmt::format("is {}, but must be from {} to {}", sim::exact_text(read), sim::exact_text(least),
                            sim::exact_text(most)));
  }
  return read;
}

std::size_t entry::one_of(std::string_view noun, const words& valid) const {
  return require_match(noun, node->is_string() ? text() : as_typed(*node), valid, where);
}

std::vector<entry> entry::items() const {
  const toml::array* array = node->as_array();
  if (array == nullptr) {
    return {*this};
  }
  std::vector<entry> elements;
  std::ranges::transform(*array, std::back_inserter(elements), [this](const toml::node& each) {
    return entry{path, &each, where};
  });
  return elements;
}

std::vector<std::string> entry::texts() const {
  return list_in(*this, [](const entry& item) { return boost::trim_copy(item.text()); });
}

model::value entry::value_for(const model::setting& declared) const {
  if (std::holds_alternative<std::int64_t>(declared.initial) && node->is_string() && match(text(), declared.choices)) {
    return std::string(declared.choices.front());
  }
  return std::visit(reader{*this, declared}, declared.initial);
}

std::string place_of(const toml::node& node) {
  const std::string origin = node.source().path ? *node.source().path : "";
  return origin.starts_with("--set ") ? origin : fmt::format("{}:{}", origin, node.source().begin.line);
}

toml::table parse_toml(std::string_view text, const std::string& file) {
  require_utf8(text, file, 1);
  require_shallow_keys(text, file);
  try {
    return toml::parse(text, std::string(file));
  } catch (const toml::parse_error& broken) {
    const std::string_view cause = broken.description();
    const bool in_value =
        cause.find("parsing value") != std::string_view::npos || cause.find("integer") != std::string_view::npos ||
        cause.find("floating") != std::string_view::npos || cause.find("boolean") != std::string_view::npos ||
        cause.find("NaN") != std::string_view::npos;
    throw input_error(fmt::format("{}:{}", file, broken.source().begin.line),
                      fmt::format("not valid TOML: {}{}", cause,
                                  in_value ? R"( (words and durations go in straight quotes: "lease", "5s"))" : ""));
  }
}

std::vector<entry> entries_of(const toml::table& table, const std::string& prefix) {
  std::vector<entry> entries;
  for (const auto& [key, node] : table) {
    entries.push_back({prefix + std::string(key.str()), &node, place_of(node)});
  }
  std::ranges::stable_sort(entries, {}, [](const entry& each) { return each.node->source().begin.line; });
  return entries;
}

std::vector<entry> flattened(const toml::table& table, const words& whole) {
  std::vector<entry> entries;
  for (const entry& top : entries_of(table)) {
    const toml::table* inner = top.node->as_table();
    if (inner == nullptr || inner->empty() || match(top.path, whole)) {
      entries.push_back(top);
    } else {
      std::ranges::copy(entries_of(*inner, top.path + "."), std::back_inserter(entries));
    }
  }
  return entries;
}

std::optional<std::string> within(const entry& given, std::string_view table) {
  const std::size_t dot = given.path.find('.');
  const bool inside = dot != std::string::npos && match(given.path.substr(0, dot), {table});
  return inside ? std::optional(given.path.substr(dot + 1)) : std::nullopt;
}

std::optional<entry> take(std::vector<entry>& entries, std::string_view path) {
  std::optional<entry> last;
  std::erase_if(entries, [&](const entry& each) { return match(each.path, {path}) && (last = each, true); });
  return last;
}

std::string toml_string(std::string_view text) {
  std::ostringstream out;
  const toml::value<std::string> value{std::string(text)};
  out << toml::toml_formatter(
      value, sim::printable(text) == text ? toml::format_flags::allow_unicode_strings : toml::format_flags::none);
  return out.str();
}

}  // namespace outboxlab::files
