#include "drill/protocols/postgres/replication.hpp"

#include "drill/protocols/postgres/values.hpp"

namespace outboxlab::drill::postgres {
namespace {

/// The values of the rows in an Insert, Update or Delete of the plugin pgoutput, after the table's id.
std::vector<std::string_view> columns_in(byte_reader change) {
  std::vector<std::string_view> values;
  while (!change.bytes(1).empty()) {  // Whether the row is the old or the new one.
    for (std::uint64_t left = change.number(2); left > 0 && !change.rest().empty(); --left) {
      if (const std::string_view form = change.bytes(1); form == "t" || form == "b") {
        values.push_back(change.counted());
      }
    }
  }
  return values;
}

}  // namespace

call replication_stream::call_in(side from, std::string_view data) {
  if (from == side::server && data.starts_with('w')) {  // XLogData
    return change_in(data.substr(1));
  }
  if (from == side::client && data.starts_with('r')) {  // A standby status update
    return confirmation_in(data.substr(1));
  }
  return {from};
}

call replication_stream::change_in(std::string_view data) {
  byte_reader fields(data);
  const std::uint64_t position = fields.number(8);
  fields.bytes(16);
  const std::string_view output = fields.rest();
  const char type = output.empty() ? 'B' : output.front();
  // These only frame the changes: pgoutput's Begin, Commit, Relation, Type, Origin and its streaming and two-phase
  // messages; test_decoding's BEGIN and COMMIT; and the same two of wal2json.
  if (std::string_view("BCRYOSEcAbPKrp").find(type) != std::string_view::npos ||
      output.starts_with(R"({"action":"B")") || output.starts_with(R"({"action":"C")")) {
    return {side::server};
  }
  std::vector<std::string_view> values;
  std::string table = "replicated changes";
  if (type == 'I' || type == 'U' || type == 'D') {
    table += fields.bytes(1);
    // A table's id differs from run to run, so the width of its rows stands for it.
    fields.bytes(4);
    values = columns_in(fields);
    table.append(values.size(), '_');
  }
  call made{side::server, replicated_change};
  made.values = values_to_show("", values);
  values.push_back(output);
  made.messages = messages_.in_message(table, values);
  if (made.messages != 0) {
    unconfirmed_[position] |= made.messages;
  }
  return made;
}

call replication_stream::confirmation_in(std::string_view data) {
  byte_reader fields(data);
  fields.bytes(8);  // The position that the client has received. Only the next one, which it has flushed, counts.
  const auto end = unconfirmed_.upper_bound(fields.number(8));
  call made{.from = side::client, .name = "a confirmed position", .acknowledges = true};
  std::for_each(unconfirmed_.begin(), end, [&made](const auto& each) { made.messages |= each.second; });
  unconfirmed_.erase(unconfirmed_.begin(), end);
  return made;
}

}  // namespace outboxlab::drill::postgres
