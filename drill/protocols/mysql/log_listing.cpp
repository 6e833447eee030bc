#include "drill/protocols/mysql/log_listing.hpp"

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>

#include "drill/protocols/mysql/sql_text.hpp"

namespace outboxlab::drill::mysql {
namespace {

/// Turns a listed value back into its bytes. The log drops the zeros at the end of a BINARY value, and MariaDB stores
/// the parts of a UUID in reverse order. So a value that may be a UUID is followed by what it may have been.
std::string bytes_of_value(std::string_view listed, bool is_of_mariadb) {
  if (!listed.starts_with('\'') || listed.size() < 2) {
    return std::string(listed);
  }
  listed = listed.substr(1, listed.size() - 2);
  std::string bytes;
  for (std::size_t at = 0; at < listed.size(); ++at) {
    const std::string_view rest = listed.substr(at);
    // Both tools list control characters in hexadecimal. Only MySQL's also escapes a backslash and some other letters.
    const bool is_hex =
        rest.starts_with("\\x") && rest.size() >= 4 && boost::all(rest.substr(2, 2), boost::is_xdigit());
    const std::size_t length = rest.starts_with('\\') && !is_of_mariadb ? 2 : 1;
    bytes += is_hex ? boost::algorithm::unhex(std::string(rest.substr(2, 2))) : unescaped(rest.substr(0, length));
    at += is_hex ? 3 : length - 1;
  }
  if (bytes.size() >= 12 && bytes.size() <= 16) {
    bytes.resize(16);
    bytes += bytes.substr(12) + bytes.substr(10, 2) + bytes.substr(8, 2) + bytes.substr(6, 2) + bytes.substr(0, 6);
  }
  return bytes;
}

/// Reads a line such as "### INSERT INTO `shop`.`orders`".
std::optional<listed_change> change_begun_by(std::string_view line) {
  using enum logged_change::action;
  for (const auto& [start, is] : {std::pair{"### INSERT INTO `", insert}, std::pair{"### UPDATE `", update},
                                  std::pair{"### DELETE FROM `", remove}}) {
    if (const std::size_t dot = line.find("`.`"); line.starts_with(start) && dot != std::string_view::npos) {
      const auto name = [line](std::size_t from, std::size_t to) {
        return boost::replace_all_copy(std::string(line.substr(from, to - from)), "``", "`");
      };
      return listed_change{name(std::strlen(start), dot), {is, name(dot + 3, line.size() - 1)}};
    }
  }
  return std::nullopt;
}

/// The name in a line such as "XA COMMIT X'01',X'',1".
std::string xa_name_in(const std::string& line) {
  const std::size_t start = std::min(line.find(' ', 3) + 1, line.size());
  return line.substr(start, line.find_first_of(" /", start) - start);
}

}  // namespace

std::vector<listed_change> log_listing::read(std::istream& text) {
  std::vector<listed_change> committed;
  std::vector<listed_change> open;
  std::uint64_t end_of_event = position;
  bool is_old_row = false;
  const auto commit = [&] {
    std::ranges::for_each(open, [&](listed_change& each) { each.end = end_of_event; });
    std::ranges::move(std::exchange(open, {}), std::back_inserter(committed));
    position = end_of_event;
  };
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("###   @") && !open.empty()) {
      logged_change& change = open.back().change;
      (is_old_row ? change.old_row : change.new_row) +=
          bytes_of_value(line.substr(line.find('=') + 1), is_of_mariadb_) + " ";
    } else if (line == "### WHERE" || line == "### SET") {
      is_old_row = line == "### WHERE";
    } else if (std::optional<listed_change> begun = change_begun_by(line)) {
      open.push_back(*std::move(begun));
    } else if (const std::size_t mark = line.find(" end_log_pos ");
               line.starts_with('#') && mark != std::string::npos) {
      end_of_event = std::max<std::uint64_t>(end_of_event, std::strtoull(&line[mark + 13], nullptr, 10));
    } else if (line == "COMMIT/*!*/;" || line == "COMMIT") {
      commit();
    } else if (boost::istarts_with(line, "truncate")) {
      open.push_back({"", {logged_change::action::truncate, ""}});
      commit();
    } else if (line.starts_with("XA PREPARE ")) {
      prepared_[xa_name_in(line)] = std::exchange(open, {});
      commit();
    } else if (line.starts_with("XA COMMIT ")) {
      std::ranges::move(std::exchange(prepared_[xa_name_in(line)], {}), std::back_inserter(open));
      commit();
    }
  }
  return committed;
}

}  // namespace outboxlab::drill::mysql
