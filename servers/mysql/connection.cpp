#include "servers/mysql/connection.hpp"

#include <mysql.h>

#include <boost/algorithm/string/replace.hpp>

namespace outboxlab::servers::mysql {
namespace {

MYSQL* new_handle() {
  // The library's own lazy start is not safe on several threads.
  [[maybe_unused]] static const int started = mysql_library_init(0, nullptr, nullptr);
  return mysql_init(nullptr);
}

rows rows_in(MYSQL_RES* result) {
  rows found;
  while (MYSQL_ROW values = mysql_fetch_row(result)) {
    const unsigned long* lengths = mysql_fetch_lengths(result);
    row& added = found.emplace_back();
    for (unsigned column = 0; column < mysql_num_fields(result); ++column) {
      added.emplace_back(values[column] != nullptr ? values[column] : "", lengths[column]);
    }
  }
  mysql_free_result(result);
  return found;
}

}  // namespace

connection::connection(const login& given) : handle_(new_handle(), mysql_close) {
  const unsigned longest_wait = 60;
  mysql_options(handle_.get(), MYSQL_OPT_READ_TIMEOUT, &longest_wait);
  mysql_options(handle_.get(), MYSQL_SET_CHARSET_NAME, "utf8mb4");
  if (mysql_real_connect(handle_.get(), "localhost", given.user.c_str(), given.password.c_str(),
                         given.database.empty() ? nullptr : given.database.c_str(), 0, given.socket.c_str(),
                         CLIENT_MULTI_STATEMENTS) == nullptr) {
    fail();
  }
}

rows connection::run(const std::string& sql) {
  rows last;
  int status = mysql_real_query(handle_.get(), sql.data(), sql.size()) == 0 ? 0 : 1;
  for (; status == 0; status = mysql_next_result(handle_.get())) {
    if (MYSQL_RES* result = mysql_store_result(handle_.get())) {
      last = rows_in(result);
    } else if (mysql_field_count(handle_.get()) > 0) {
      fail();
    }
  }
  if (status > 0) {
    fail();
  }
  return last;
}

std::string connection::literal(const std::string& text) const {
  std::string escaped(2 * text.size() + 1, '\0');
  escaped.resize(mysql_real_escape_string(handle_.get(), escaped.data(), text.data(), text.size()));
  return "'" + escaped + "'";
}

std::string connection::identifier(const std::string& text) {
  return "`" + boost::replace_all_copy(text, "`", "``") + "`";
}

void connection::fail() const { throw refusal(mysql_error(handle_.get()), mysql_errno(handle_.get())); }

}  // namespace outboxlab::servers::mysql
