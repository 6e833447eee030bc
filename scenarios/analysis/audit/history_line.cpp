#include "scenarios/analysis/audit/history_line.hpp"

#include <nlohmann/json.hpp>

namespace outboxlab::scenarios {
namespace {

/// Picks out top-level fields without building the object, which would take most of an audit's time.
class field_picker final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit field_picker(history_line& into) : line_(into) {}

  bool key(string_t& name) override {
    wanted_ = depth_ == 1 ? static_cast<history_line::field>(std::ranges::find(history_line::names, name) -
                                                             history_line::names.begin())
                          : history_line::count;
    return true;
  }

  bool string(string_t& text) override { return keep(text); }
  bool number_integer(number_integer_t integer) override { return keep(std::to_string(integer)); }
  bool number_unsigned(number_unsigned_t integer) override { return keep(std::to_string(integer)); }
  bool number_float(number_float_t /*rounded*/, const string_t& text) override {
    return keep(std::string_view(text).substr(0, text.size() - (text.ends_with(".0") ? 2 : 0)));
  }
  bool null() override { return keep(""); }
  bool boolean(bool /*flag*/) override { return note_misshapen(); }
  bool binary(binary_t& /*bytes*/) override { return false; }

  bool start_object(std::size_t /*size*/) override { return (depth_ == 0 || note_misshapen()) && ++depth_ > 0; }
  bool start_array(std::size_t /*size*/) override { return note_misshapen() && ++depth_ > 0; }
  bool end_object() override { return depth_-- > 0; }
  bool end_array() override { return depth_-- > 0; }

  bool parse_error(std::size_t column, const std::string& /*token*/,
                   const nlohmann::json::exception& /*cause*/) override {
    complaint = "not valid JSON at column " + std::to_string(column) + "; a history has one object on each line";
    return false;
  }

  std::string complaint = "not a JSON object; a history has one object on each line";

 private:
  bool keep(std::string_view text) {
    if (const auto field = std::exchange(wanted_, history_line::count); field != history_line::count) {
      line_.values.at(field) = text;
    }
    return depth_ > 0;
  }

  bool note_misshapen() {
    if (const auto field = std::exchange(wanted_, history_line::count); field != history_line::count) {
      line_.misshapen = field;
    }
    return depth_ > 0;
  }

  history_line& line_;
  int depth_ = 0;
  history_line::field wanted_ = history_line::count;
};

}  // namespace

std::optional<std::string> history_line::parse(const std::string& text) {
  std::ranges::fill(values, "");
  misshapen.reset();
  field_picker picker(*this);
  return nlohmann::json::sax_parse(text, &picker) ? std::nullopt : std::optional(picker.complaint);
}

}  // namespace outboxlab::scenarios
