#include "drill/protocols/transaction_writes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>

namespace outboxlab::drill {

std::vector<std::string> tables_written_by(std::string_view sql) {
  std::vector<std::string> words;
  boost::split(words, sql, boost::is_any_of(" ();,"), boost::token_compress_on);
  const auto is_at = [&words](std::size_t index, const char* word) {
    return index < words.size() && boost::iequals(words[index], word);
  };
  std::vector<std::string> tables;
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    // UPDATE is also part of "FOR UPDATE", "FOR NO KEY UPDATE", "DO UPDATE" and "ON DUPLICATE KEY UPDATE".
    const bool updates =
        is_at(index, "update") && !is_at(index - 1, "for") && !is_at(index - 1, "key") && !is_at(index - 1, "do");
    if (updates || is_at(index, "into") || (is_at(index, "from") && is_at(index - 1, "delete"))) {
      std::erase_if(tables.emplace_back(words[index + 1]), boost::is_any_of("\"`"));
    }
  }
  return tables;
}

void transaction_writes::note(call& request, bool ends_transaction, bool is_rollback) {
  constexpr std::size_t most_statements = 200;
  std::vector<std::string> written = tables_written_by(request.name);
  if (!written.empty() && statements_.size() < most_statements) {
    statements_.push_back(request.name);
  }
  for (std::string& each : written) {
    if (std::ranges::count(tables_, each) == 0) {
      tables_.push_back(std::move(each));
    }
  }
  if (boost::iequals(request.name, "commit") || boost::iequals(request.name, "end")) {
    request.general_name = request.name;
    request.name += tables_.empty() ? " (no writes)" : fmt::format(" ({})", fmt::join(tables_, ", "));
  }
  if (ends_transaction) {
    request.commits = is_rollback ? std::vector<std::string>() : std::move(statements_);
    clear();
  }
}

}  // namespace outboxlab::drill
