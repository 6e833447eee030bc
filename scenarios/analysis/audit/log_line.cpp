#include "scenarios/analysis/audit/log_line.hpp"

#include <boost/container/small_vector.hpp>
#include <nlohmann/json.hpp>

namespace outboxlab::scenarios {

/// Picks out the wanted fields without building the object, which would take most of an audit's time.
class log_line::picker final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit picker(log_line& into) : line_(into) {}

  bool key(string_t& name) override {
    line_.size += starts_.size() == 1 ? 1U : 0U;
    path_.resize(starts_.back());
    wanted_ = line_.position_of(path_ += name);
    return true;
  }
  bool string(string_t& text) override {
    const bool looks_like_time = text.size() > 18 && text[4] == '-' && text[7] == '-' && text[13] == ':';
    if (looks_like_time && wanted_ == unwanted && line_.unknown_time.text.empty()) {
      line_.unknown_time = {text, path_};
    }
    return keep(text);
  }
  bool number_integer(number_integer_t integer) override { return keep(std::to_string(integer)); }
  bool number_unsigned(number_unsigned_t integer) override { return keep(std::to_string(integer)); }
  bool number_float(number_float_t /*rounded*/, const string_t& text) override {
    return keep(std::string_view(text).substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
  }
  bool null() override { return keep(""); }
  bool boolean(bool /*flag*/) override { return keep("", true); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override {
    keep("", true);
    starts_.push_back(starts_.empty() ? 0 : (path_ += '.').size());
    return true;
  }
  bool end_object() override {
    path_.resize(std::max<std::size_t>(starts_.back(), 1) - 1);
    starts_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) override { return keep("", true); }
  bool end_array() override { return true; }
  bool parse_error(std::size_t column, const std::string& /*token*/,
                   const nlohmann::json::exception& /*cause*/) override {
    stopped_at = column;
    return false;
  }

  std::size_t stopped_at = 1;

 private:
  /// False outside any object.
  bool keep(std::string_view text, bool is_misshapen = false) {
    line_.keep(std::exchange(wanted_, unwanted), path_, text, is_misshapen);
    return !starts_.empty();
  }

  log_line& line_;
  std::string path_;
  /// For each open object, where its keys begin in the path.
  boost::container::small_vector<std::size_t, 8> starts_;

  std::size_t wanted_ = unwanted;
};

log_line::log_line(const vocabulary& names)
    : names_(names), values_(names.paths.size()), file_position_(position_of(file_path_)) {}

std::size_t log_line::position_of(const std::string& path) {
  constexpr std::size_t longest_path = 500;
  constexpr std::size_t most_remembered = 100'000;
  if (path.size() > longest_path) {
    return unwanted;
  }
  if (const auto known = positions_.find(path); known != positions_.end()) {
    return known->second;
  }
  if (positions_.size() == most_remembered) {
    positions_.clear();
  }
  const words known = names_of(names_.paths, std::identity());
  const std::size_t position = positions_[path] =
      match(path, known).value_or(match("*." + path.substr(path.rfind('.') + 1), known).value_or(unwanted));
  for (std::size_t index = 0; position != unwanted && index < field_count; ++index) {
    for (const vocabulary::source& each : names_.sources_of(sim::to_id<field>(index))) {
      if (each.parts.front() == position && std::ranges::count(met_.at(index), &each) == 0) {
        met_.at(index).insert(std::ranges::upper_bound(met_.at(index), &each), &each);
      }
    }
  }
  return position;
}

void log_line::keep(std::size_t position, const std::string& path, std::string_view text, bool is_misshapen) {
  if (position == unwanted) {
    return;
  }
  // Of two spellings in one line, the vocabulary's own counts.
  if (value& kept = values_[position]; kept.path != names_.paths[position] || path == kept.path) {
    kept.text = text;
    kept.path = path;
    kept.is_misshapen = is_misshapen;
    filled_.push_back(position);
  }
}

std::optional<std::size_t> log_line::parse(std::string_view text, const std::string& file) {
  for (const std::size_t each : filled_) {
    values_[each].text.clear();
    values_[each].path.clear();
    values_[each].is_misshapen = false;
  }
  filled_.clear();
  unknown_time.text.clear();
  size = 0;
  keep(file_position_, file_path_, file, false);
  picker fields(*this);
  return nlohmann::json::sax_parse(text, &fields) ? std::nullopt : std::optional(fields.stopped_at);
}

const log_line::value& log_line::operator()(field wanted, std::size_t skipped) {
  static const value absent;
  const value* misshapen = &absent;
  for (const vocabulary::source* source : met_.at(sim::number(wanted))) {
    value* found = &values_[source->parts.front()];
    for (const std::size_t part : std::span(source->parts).subspan(1)) {
      const bool is_whole = !found->text.empty() && !values_[part].text.empty();
      found = &(joined_.at(sim::number(wanted)) = {is_whole ? found->text + "/" + values_[part].text : "",
                                                   found->path + "+" + values_[part].path});
    }
    found->is_certain =
        source->is_certain && (names_.is_mapped(wanted) || found->path == names_.paths[source->parts.front()]);
    if (!found->text.empty() && skipped-- == 0) {
      return *found;
    }
    misshapen = found->is_misshapen && found->is_certain ? found : misshapen;
  }
  return *misshapen;
}

}  // namespace outboxlab::scenarios
