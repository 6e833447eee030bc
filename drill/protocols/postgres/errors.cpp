#include "drill/protocols/postgres/errors.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "servers/wire/byte_reader.hpp"

namespace outboxlab::drill::postgres {
namespace {

const std::string error_text = "a fault injected by outboxlab";
const std::string raise_error = "DO $$BEGIN RAISE '" + error_text + "' USING ERRCODE = '40001'; END$$";

std::string postgres_frame(char type, const std::string& fields) {
  return type + servers::wire::big_endian(4 + fields.size(), 4) + fields;
}

/// The Parse, Bind and Execute frames for a statement. The statement is named, so that it does not replace the client's
/// unnamed statement.
std::string pipelined(const std::string& sql, const std::string& name) {
  const std::string named = name + '\0';
  return postgres_frame('P', named + sql + '\0' + servers::wire::big_endian(0, 2)) +
         postgres_frame('B', named + named + servers::wire::big_endian(0, 6)) +
         postgres_frame('E', named + servers::wire::big_endian(0, 4));
}

bool does_work(statement_role role) { return role == statement_role::work || role == statement_role::commit; }

}  // namespace

bool error_site::yields_to(statement_role later) const { return does_work(later) || !does_work(role); }

bool can_fail(statement_role role) {
  return role != statement_role::rollback && role != statement_role::rollback_to_savepoint;
}

void make_fail(std::string& call, const error_site& site, std::uint64_t serial) {
  // A failed COMMIT ends the transaction. Any other failed statement leaves the transaction open, but aborted.
  const bool commits = site.role == statement_role::commit;
  const std::string name = "outboxlab_" + std::to_string(serial);
  constexpr std::size_t header = 5;
  switch (site.in) {
    case error_site::form::query: {
      const std::string before = call.substr(site.frame_offset + header, site.offset);
      call.resize(site.frame_offset);
      call += postgres_frame('Q', before + (commits ? "ROLLBACK; " : "") + raise_error + '\0');
      break;
    }
    case error_site::form::execute:
      call.replace(site.frame_offset, site.length,
                   (commits ? pipelined("ROLLBACK", name + "_rollback") : "") + pipelined(raise_error, name));
      break;
    case error_site::form::copy:
      call.resize(call.size() - header);
      call += postgres_frame('f', error_text + '\0');  // CopyFail
      break;
  }
}

// Only the error after a CopyFail needs changing: the server gives it the SQLSTATE 57014, "query_canceled".
std::string as_injected(std::string error) {
  using namespace std::string_literals;
  boost::replace_first(error, "\0C57014\0"s, "\0C40001\0"s);
  return error;
}

}  // namespace outboxlab::drill::postgres
