#include "model/settings/settings_table.hpp"

namespace outboxlab::model {
namespace {

using namespace std::chrono_literals;

// The longest duration that a setting may have. The sum of a thousand of them still fits in 64 bits of nanoseconds.
constexpr sim::duration longest_length = 90 * 24h;
constexpr sim::duration longest_wait = 24h;

setting& bounded(setting& declared, value least, value most) {
  declared.least = std::move(least);
  declared.most = std::move(most);
  return declared;
}

}  // namespace

template <class Type>
setting& settings_table::bind(std::string path, Type& member, std::string_view doc) {
  setting& declared = settings_.emplace_back(setting{std::move(path), doc, member});
  if (const auto found = given_.find(declared.path); found != given_.end()) {
    member = std::get<Type>(found->second);
  }
  return declared;
}

setting& settings_table::flag(std::string path, bool& member, std::string_view doc) {
  return bind(std::move(path), member, doc);
}

setting& settings_table::count(std::string path, std::size_t& member, std::int64_t least, std::int64_t most,
                               std::string_view doc) {
  auto wide = static_cast<std::int64_t>(member);
  setting& declared = bind(std::move(path), wide, doc);
  member = static_cast<std::size_t>(wide);
  return bounded(declared, least, most);
}

setting& settings_table::count_or_word(std::string path, std::size_t& member, std::int64_t least, std::int64_t most,
                                       std::string_view word, bool& is_word, std::string_view doc) {
  const auto found = given_.find(path);
  is_word = found != given_.end() && std::holds_alternative<std::string>(found->second);
  if (is_word) {
    found->second = least;
  }
  setting& declared = count(std::move(path), member, least, most, doc);
  declared.choices = {word};
  return declared;
}

setting& settings_table::real(std::string path, double& member, double least, double most, std::string_view doc) {
  return bounded(bind(std::move(path), member, doc), least, most);
}

setting& settings_table::length(std::string path, sim::duration& member, sim::duration least, std::string_view doc) {
  return bounded(bind(std::move(path), member, doc), least, longest_length);
}

setting& settings_table::lengths(std::string path, std::vector<sim::duration>& member, std::string_view doc) {
  return bounded(bind(std::move(path), member, doc), sim::duration{1ms}, longest_wait);
}

setting& settings_table::words(std::string path, std::vector<std::string>& member,
                               std::vector<std::string_view> choices, std::string_view doc) {
  setting& declared = bind(std::move(path), member, doc);
  declared.choices = std::move(choices);
  return declared;
}

setting& settings_table::word(std::string path, std::size_t& position, std::vector<std::string_view> names,
                              std::string_view doc) {
  std::string chosen(names[position]);
  setting& declared = bind(std::move(path), chosen, doc);
  position = static_cast<std::size_t>(std::ranges::find(names, chosen) - names.begin());
  declared.choices = std::move(names);
  return declared;
}

}  // namespace outboxlab::model
