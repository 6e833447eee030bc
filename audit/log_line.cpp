#include "audit/log_line.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/src.hpp>

namespace outboxlab::audit {

using boost::system::error_code;
using json_text = boost::json::string_view;

/// Extracts the wanted fields without building a JSON object. Building objects would take most of an audit's time.
class log_line::picker {
 public:
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  explicit picker(log_line& into) : line_(into) {}

  bool on_document_begin(error_code& /*failed*/) {
    parts_.clear();
    path_.clear();
    starts_.clear();
    wanted_ = unwanted;
    return true;
  }
  bool on_key(json_text last_part, std::size_t /*size*/, error_code& /*failed*/) {
    line_.size += starts_.size() == 1 ? 1U : 0U;
    path_.resize(starts_.back());
    wanted_ = line_.position_of(path_ += whole(last_part));
    parts_.clear();
    return true;
  }
  bool on_string(json_text last_part, std::size_t /*size*/, error_code& /*failed*/) {
    const std::string_view text = whole(last_part);
    const bool looks_like_time = text.size() > 18 && text[4] == '-' && text[7] == '-' && text[13] == ':';
    if (looks_like_time && wanted_ == unwanted && line_.unknown_time.text.empty()) {
      line_.unknown_time = {std::string(text), path_};
    }
    return keep(text);
  }
  bool on_int64(std::int64_t /*number*/, json_text last_part, error_code& /*failed*/) { return keep(whole(last_part)); }
  bool on_uint64(std::uint64_t /*number*/, json_text last_part, error_code& /*failed*/) {
    return keep(whole(last_part));
  }
  bool on_double(double /*rounded*/, json_text last_part, error_code& /*failed*/) {
    const std::string_view text = whole(last_part);
    return keep(text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
  }
  bool on_null(error_code& /*failed*/) { return keep(""); }
  bool on_bool(bool /*flag*/, error_code& /*failed*/) { return keep("", true); }
  bool on_array_begin(error_code& /*failed*/) { return keep("", true); }
  bool on_object_begin(error_code& /*failed*/) {
    keep("", true);
    starts_.push_back(starts_.empty() ? 0 : (path_ += '.').size());
    return true;
  }
  bool on_object_end(std::size_t /*size*/, error_code& /*failed*/) {
    path_.resize(std::max<std::size_t>(starts_.back(), 1) - 1);
    starts_.pop_back();
    return true;
  }
  bool on_key_part(json_text part, std::size_t /*size*/, error_code& failed) { return on_number_part(part, failed); }
  bool on_string_part(json_text part, std::size_t /*size*/, error_code& failed) { return on_number_part(part, failed); }
  bool on_number_part(json_text part, error_code& /*failed*/) {
    parts_.append(part.data(), part.size());
    return true;
  }
  static bool on_array_end(std::size_t /*size*/, error_code& /*failed*/) { return true; }
  static bool on_document_end(error_code& /*failed*/) { return true; }
  static bool on_comment_part(json_text /*part*/, error_code& /*failed*/) { return true; }
  static bool on_comment(json_text /*part*/, error_code& /*failed*/) { return true; }

 private:
  /// The whole text of a token. The parser delivers text with escapes in several parts.
  std::string_view whole(std::string_view last_part) { return parts_.empty() ? last_part : parts_.append(last_part); }

  bool keep(std::string_view text, bool is_misshapen = false) {
    line_.keep(std::exchange(wanted_, unwanted), path_, text, is_misshapen);
    parts_.clear();
    return true;
  }

  log_line& line_;
  std::string parts_;
  std::string path_;
  /// For each open object, where its keys begin in the path.
  std::vector<std::size_t> starts_;
  std::size_t wanted_ = unwanted;
};

struct log_line::parser : boost::json::basic_parser<picker> {
  using basic_parser::basic_parser;
};

log_line::log_line(const vocabulary& names)
    : names_(names),
      values_(names.paths.size()),
      file_position_(position_of(file_path_)),
      parser_(std::make_shared<parser>(boost::json::parse_options{.max_depth = 1000}, *this)) {}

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
  // If a line has two spellings of one path, the vocabulary's spelling wins.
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
  error_code failed;
  parser_->reset();
  const std::size_t read = parser_->write_some(false, text.data(), text.size(), failed);
  return failed || read < text.size() ? std::optional(read + 1) : std::nullopt;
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

}  // namespace outboxlab::audit
