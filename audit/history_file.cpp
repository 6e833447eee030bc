#include "audit/history_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audit/event_reader.hpp"
#include "audit/line_source.hpp"
#include "files/input/reading.hpp"
#include "files/output/counts.hpp"

namespace outboxlab::audit {

namespace {

class history_reader {
 public:
  history_reader(const vocabulary& names, const history_limits& most)
      : names_(names), most_(most), line_(names), events_(names, log_) {}

  logged_history read(const std::vector<std::string>& paths) && {
    for (const std::string& each : paths) {
      const std::size_t events_before = log_.events.size();
      line_source lines(each);
      read_file(lines);
      if (log_.events.size() == events_before) {
        require_utf8(lines.has_nuls ? std::string(1, '\0') : "", lines.name, 1);
        log_.warnings.push_back(fmt::format("{} has no event that the audit knows", lines.name));
      }
    }
    require_events();
    require_mapped_fields();
    events_.finish();
    return std::move(log_);
  }

 private:
  void read_file(line_source& lines) {
    log_.files.push_back({lines.name, lines_before_});
    events_.begin_file();
    const std::string stem = log_.files.back().stem();
    while (const std::optional<std::string_view> text = lines.next()) {
      require_within_limits(lines);
      const std::size_t start = text->find_first_not_of(" \t\r\xEF\xBB\xBF");
      if (start == std::string_view::npos) {
        continue;
      }
      if (const std::optional<std::size_t> column =
              (*text)[start] == '{' ? line_.parse(text->substr(start), stem) : 1) {
        pass_over_or_refuse(text->substr(start), start + *column, lines);
      } else if (!events_.read(line_, lines_before_ + lines.number)) {
        ++log_.passed_over;
      }
    }
    if (lines.is_cut_short) {
      log_.inconclusive_reasons.push_back(
          fmt::format("the gzip data of {} stops in the middle: the history is cut short", lines.name));
    }
    lines_before_ += lines.number;
  }

  void require_within_limits(const line_source& lines) {
    const auto require = [&lines](std::size_t count, std::size_t most, const char* noun) {
      if (count > most) {
        throw input_error(lines.place(),
                          fmt::format("the history is past the limit of {} {}; audit it in parts, by key or by topic",
                                      with_commas(most), noun));
      }
    };
    require(++lines_read_, most_.lines, "lines");
    require(log_.events.size(), most_.events, "events");
    require(events_.name_bytes(), most_.name_bytes, "bytes of ids and keys");
  }

  /// Skips a line that is not a JSON object, such as a banner or a stack trace. Throws if the line may hold an event.
  void pass_over_or_refuse(std::string_view text, std::size_t column, const line_source& lines) {
    require_utf8(lines.is_unfinished ? text.substr(0, text.size() - std::min<std::size_t>(text.size(), 3)) : text,
                 lines.name, lines.number);
    const bool begins_an_object =
        text.starts_with('{') && text.substr(std::min(text.find_first_not_of(' ', 1), text.size())).starts_with('"');
    if (lines.is_unfinished && text.starts_with('{') && !text.ends_with('}') && !log_.events.empty()) {
      log_.inconclusive_reasons.push_back(
          fmt::format("{}: the last line stops in the middle: the history is cut short", lines.place()));
    } else if (text.find("}\r{") != std::string_view::npos) {
      throw input_error(lines.place(), "its lines end with CR alone; they must end with LF or CRLF");
    } else if (begins_an_object) {
      throw input_error(lines.place(),
                        fmt::format("not valid JSON at column {}; a history has one object on each line", column));
    } else if (names_.may_hide_an_event(text)) {
      throw input_error(lines.place(),
                        "not a JSON object, but it seems to hold an event; give each its own line, as `jq -c` does, "
                        "and take off any prefix, as `sed 's/^[^{]*//'` does");
    }
    ++log_.passed_over;
    ++log_.not_json;
  }

  void require_events() const {
    if (std::ranges::any_of(log_.events,
                            [](const sim::event& each) { return std::ranges::count(core_facts, each.kind) > 0; })) {
      return;
    }
    throw input_error(
        log_.files.size() == 1 ? log_.files.front().name : "the history",
        R"(has no line whose "event" is committed, rolled-back, published, applied or dead-lettered; )" +
            (log_.other_events.empty()
                 ? "name the field that says what happened, as in --field event=msg, and its values, as in"
                 : fmt::format("its events include {}; name them, as in", commonest_other_events(log_))) +
            " --event committed=OrderSaved --event applied=OrderBilled");
  }

  /// Throws if no event has the field that a --field names. A misspelt --field would otherwise go unnoticed.
  void require_mapped_fields() const {
    for (std::size_t index = 0; index < field_names.size(); ++index) {
      const auto& sources = names_.sources_of(sim::to_id<field>(index));
      if (names_.is_mapped(sim::to_id<field>(index)) && !sources.empty() && log_.fields_used.at(index).empty()) {
        throw input_error(names_.flag_for(sim::to_id<field>(index)), "no event that would use that field has it");
      }
    }
  }

  const vocabulary& names_;
  const history_limits& most_;
  logged_history log_;
  log_line line_;
  event_reader events_;
  std::uint32_t lines_before_ = 0;
  std::size_t lines_read_ = 0;
};

}  // namespace

std::string commonest_other_events(const logged_history& log) {
  constexpr std::size_t most_listed = 5;
  std::vector<std::pair<std::string, std::size_t>> counts(log.other_events.begin(), log.other_events.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> listed;
  for (const auto& [name, count] : std::span(counts).first(std::min(counts.size(), most_listed))) {
    listed.push_back(fmt::format("{:?} ({})", name, with_commas(count)));
  }
  return fmt::format("{}", fmt::join(listed, ", "));
}

logged_history read_history(const std::vector<std::string>& paths, const vocabulary& names,
                            const history_limits& most) {
  return history_reader(names, most).read(paths);
}

}  // namespace outboxlab::audit
