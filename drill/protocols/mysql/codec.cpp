#include "drill/protocols/mysql/codec.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <deque>
#include <utility>

#include "drill/protocols/mysql/handshake.hpp"
#include "drill/protocols/mysql/prepared_statement.hpp"
#include "drill/protocols/mysql/reply_reader.hpp"
#include "drill/protocols/mysql/sql_text.hpp"
#include "drill/protocols/transaction_writes.hpp"

namespace outboxlab::drill::mysql {
namespace {

enum class command : std::uint8_t {
  quit = 0x01,
  query = 0x03,
  field_list = 0x04,
  change_user = 0x11,
  binlog_dump = 0x12,
  prepare = 0x16,
  execute = 0x17,
  send_long_data = 0x18,
  close = 0x19,
  fetch = 0x1c,
  binlog_dump_gtid = 0x1e
};

std::string error_payload(failure::form form) {
  using servers::wire::little_endian;
  return form == failure::form::lock_timeout
             ? '\xff' + little_endian(1205, 2) + "#HY000Lock wait timeout exceeded; try restarting transaction"
             : '\xff' + little_endian(1213, 2) +
                   "#40001Deadlock found when trying to get lock; try restarting transaction";
}

std::vector<std::string_view> views_of(const std::vector<std::string>& values) {
  return {values.begin(), values.end()};
}

/// The codec for MySQL and MariaDB. A call is a text query, or an execution of a prepared statement.
class mysql_codec final : public codec {
 public:
  mysql_codec(tracker& messages, traffic_notes& notes, std::string host, std::function<void()> on_reply)
      : codec(notes), messages_(messages), host_(std::move(host)), on_reply_(std::move(on_reply)) {}
  mysql_codec(const mysql_codec&) = delete;
  mysql_codec& operator=(const mysql_codec&) = delete;
  // Most clients that insist on TLS hang up on a greeting that does not offer it. So does a health check, though.
  ~mysql_codec() override { notes().wants_tls |= phase_ == phase::greeted && !notes().has_talked; }

  // The server gets a statement with the same effect as the error, and the client gets the error in place of its OK. A
  // deadlock rolls back the whole transaction. A lock timeout undoes only the statement, and the transaction goes on.
  void fail(unit& request, const failure& how) override {
    const auto failed = std::ranges::find(awaited_, request.carries->serial, &open_call::serial);
    if (failed == awaited_.end()) {
      return;
    }
    const char* stand_in = how.is == failure::form::lock_timeout ? "DO 0" : "ROLLBACK";
    request.bytes = packet(0, static_cast<char>(command::query) + failed->text.substr(0, failed->fails_at) + stand_in);
    failed->made_to_fail = how.is;
    failed->reply = {reply_reader::form::text_results, omits_eof_};
    if (failed->statement_id) {
      statements_[*failed->statement_id].owes_types = true;
    }
  }

 private:
  enum class phase : std::uint8_t { connected, greeted, logging_in, commands, sending_file, replicating };

  struct open_call {
    reply_reader reply;
    std::string text = {};
    call_kind kind = call_kind::control;
    /// The request, if it is about a message.
    std::optional<call> request = {};
    std::uint64_t serial = 0;
    std::optional<std::uint64_t> statement_id = {};
    bool prepares = false;
    /// The position in `text` of the statement that a fault would make fail.
    std::size_t fails_at = 0;
    std::optional<failure::form> made_to_fail = {};
    message_set in_rows = 0;
    id_list shown_rows = {};
  };

  std::size_t frame_length(side /*from*/, std::string_view bytes) override { return packet_length(bytes); }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (phase_ < phase::commands && (from == side::server || frame[3] != 0 || phase_ != phase::logging_in)) {
      on_login(from, std::string(frame), out);
    } else if (from == side::server) {
      on_reply(frame, out);
    } else if (phase_ == phase::sending_file || phase_ == phase::replicating) {
      phase_ = phase_ == phase::sending_file && frame.size() == header_size ? phase::commands : phase_;
      out.push_back({std::string(frame)});
    } else {
      on_command(frame, out);
    }
  }

  void on_login(side from, std::string frame, units& out) {
    const std::string_view payload = std::string_view(frame).substr(header_size);
    if (from == side::server && phase_ == phase::connected) {
      restrict_greeting(frame);
      phase_ = phase::greeted;
    } else if (from == side::client && phase_ == phase::greeted) {
      const client_wishes wishes = restrict_login(frame);
      omits_eof_ = wishes.omits_eof;
      phase_ = phase::logging_in;
      if (wishes.wants_tls) {
        notes().wants_tls = true;
        give_up("TLS");
      }
    } else if (from == side::server && payload.starts_with('\0')) {
      phase_ = phase::commands;
    } else if (from == side::server && payload.starts_with('\xff')) {
      notes().refused_login = {host_, std::string(payload.substr(std::min<std::size_t>(payload.size(), 9)))};
    }
    out.push_back({std::move(frame)});
  }

  void on_command(std::string_view frame, units& out) {
    using enum reply_reader::form;
    std::string payload = payload_of(frame);
    byte_reader fields(payload);
    const auto what = static_cast<command>(fields.number(1));
    const std::string text(what == command::query || what == command::prepare ? fields.rest() : "");
    const std::uint64_t id = fields.little_endian(4);
    std::optional<call> request;
    switch (what) {
      case command::query:
        request = on_statement(await(text_results), text, {}, true);
        break;
      case command::prepare:
        await(prepared).text = text;
        awaited_.back().prepares = true;
        break;
      case command::execute: {
        prepared_statement& executed = statements_[id];
        // The server would keep long data for the next execution, if this one never reached it.
        const bool can_be_replaced = executed.long_data.empty();
        const std::vector<std::string> values = executed.execute(payload);
        await(binary_results).statement_id = id;
        request = on_statement(awaited_.back(), executed.text, views_of(values), can_be_replaced);
        break;
      }
      case command::send_long_data: {
        std::string& sent = statements_[id].long_data[fields.little_endian(2)];
        sent += fields.rest();
        break;
      }
      case command::fetch:
        awaited_.push_back(
            {{binary_rows, omits_eof_, statements_[id].column_types}, statements_[id].text, call_kind::read});
        break;
      case command::close:
        statements_.erase(id);
        break;
      case command::change_user:
        phase_ = phase::logging_in;
        break;
      case command::binlog_dump:
      case command::binlog_dump_gtid:
        phase_ = phase::replicating;
        notes().has_talked = notes().consumes = notes().has_hidden_work = true;
        break;
      case command::quit:
        break;
      default:
        await(what == command::field_list ? list : single);
    }
    gather(side::client, packet(static_cast<std::uint8_t>(frame[3]), payload));
    release(side::client, out, std::move(request));
  }

  open_call& await(reply_reader::form form) { return awaited_.emplace_back(open_call{{form, omits_eof_}}); }

  // It also updates the transaction's state, as the next statement may come before the reply.
  std::optional<call> on_statement(open_call& sent, const std::string& text, value_list values, bool can_be_replaced) {
    notes().has_talked = true;
    sent.text = text;
    sent.kind = kind_of(text);
    sent.serial = ++calls_;
    const std::string plain = unescaped(text);
    const message_set named = messages_.in_statement(sent.kind, plain, values, false);
    const message_set about = named != 0 ? named : in_transaction_;
    const std::vector<statement> statements = statements_in(text);
    for (const statement& each : statements) {
      const bool ends = each.role == statement_role::commit || each.role == statement_role::rollback;
      is_in_block_ = each.role == statement_role::begin || (!ends && (is_in_block_ || !autocommits_));
    }
    is_in_xa_ = boost::istarts_with(text, "xa ") || (is_in_xa_ && is_in_block_);
    in_transaction_ = is_in_block_ ? in_transaction_ | about : 0;
    if (about == 0) {
      return std::nullopt;
    }
    sent.request = {
        .from = side::client,
        .name = statement_name(text),
        .messages = about,
        .failures = can_be_replaced && !is_in_xa_ ? failures_of(statements, sent.fails_at) : failure_forms(),
        .serial = sent.serial,
        .kind = sent.kind,
        .values =
            values.empty() ? values_to_show("", std::array<std::string_view, 1>{plain}) : values_to_show(text, values)};
    writes_.note(*sent.request, !is_in_block_, statements.back().role == statement_role::rollback);
    return sent.request;
  }

  /// Finds how the first statement that does any work can fail. A COMMIT gets a deadlock in Galera and Group
  /// Replication.
  static failure_forms failures_of(const std::vector<statement>& statements, std::size_t& position) {
    const auto first = std::ranges::find_if(statements, [](const statement& each) {
      return each.role == statement_role::work || each.role == statement_role::commit;
    });
    if (first == statements.end()) {
      return {};
    }
    position = first->start;
    return first->locks ? failure_forms{failure::form::error, failure::form::lock_timeout}
                        : error_if(first->role == statement_role::commit);
  }

  void on_reply(std::string_view frame, units& out) {
    const std::string payload = payload_of(frame);
    if (awaited_.empty()) {
      gather(side::server, frame);
      release(side::server, out, call{side::server, replicated_rows, in_log_event(payload)});
      return;
    }
    open_call& asked = awaited_.front();
    if (const std::optional<std::vector<std::string>> row = asked.reply.take(payload)) {
      on_row(asked, views_of(*row));
    }
    const bool is_swapped = asked.reply.is_done() && asked.made_to_fail;
    gather(side::server,
           is_swapped ? packet(static_cast<std::uint8_t>(frame[3]), error_payload(*asked.made_to_fail)) : frame);
    if (asked.reply.asks_for_file) {
      phase_ = phase::sending_file;
      release(side::server, out);
    } else if (asked.reply.is_done()) {
      open_call answered = std::move(asked);
      awaited_.pop_front();
      end_reply(answered, out);
    }
  }

  /// The messages in an event of the binary log, if the event holds rows.
  message_set in_log_event(std::string_view payload) {
    constexpr std::string_view row_events = "\x17\x18\x19\x1e\x1f\x20";
    const bool has_rows = phase_ == phase::replicating && payload.size() > 5 && row_events.find(payload[5]) != unknown;
    return has_rows ? messages_.in_message(replicated_rows, std::array{payload}) : 0;
  }

  void on_row(open_call& asked, value_list values) {
    const message_set found =
        asked.request ? messages_.in_record(values) : messages_.in_polled_row(asked.kind, asked.text, values);
    if (found != 0 && asked.in_rows == 0) {
      asked.shown_rows = values_to_show(asked.text, values);
    }
    asked.in_rows |= found;
  }

  void end_reply(open_call& answered, units& out) {
    const reply_reader& reply = answered.reply;
    if (answered.prepares && !reply.is_error) {
      statements_[reply.statement_id] = {answered.text, reply.parameters};
    } else if (answered.statement_id && statements_.contains(*answered.statement_id)) {
      statements_[*answered.statement_id].column_types = reply.column_types;
    }
    if (answered.kind != call_kind::control && !answered.request && !reply.has_rows && !reply.is_error) {
      if (reply.has_changed_rows) {
        answered.in_rows = messages_.in_polled_row(answered.kind, answered.text, {});
      } else {
        messages_.note_empty_poll(answered.text);
      }
    }
    if (reply.status && awaited_.empty()) {
      is_in_block_ = (*reply.status & 1) != 0;
      autocommits_ = (*reply.status & 2) != 0;
    }
    in_transaction_ = is_in_block_ ? in_transaction_ | answered.in_rows : 0;
    on_reply_();
    release(side::server, out, reply_to(answered));
  }

  static std::optional<call> reply_to(const open_call& answered) {
    if (!answered.request && answered.in_rows == 0) {
      return std::nullopt;
    }
    call reply = answered.request ? *answered.request
                                  : call{.name = statement_name(answered.text),
                                         .kind = answered.kind,
                                         .is_poll = true,
                                         .values = answered.shown_rows};
    reply.from = side::server;
    reply.messages = answered.in_rows != 0 ? answered.in_rows : reply.messages;
    reply.failures.clear();
    reply.has_changed_nothing = !answered.reply.has_changed_rows && !answered.reply.has_rows;
    reply.was_made_to_fail = answered.made_to_fail.has_value();
    reply.is_error = answered.reply.is_error || reply.was_made_to_fail;
    return reply;
  }

  tracker& messages_;
  std::string host_;
  std::function<void()> on_reply_;
  phase phase_ = phase::connected;
  bool omits_eof_ = false;
  std::map<std::uint64_t, prepared_statement> statements_;
  std::deque<open_call> awaited_;
  std::uint64_t calls_ = 0;

  bool autocommits_ = true;
  bool is_in_block_ = false;
  /// An XA transaction refuses a plain ROLLBACK, so no error is injected into one.
  bool is_in_xa_ = false;
  message_set in_transaction_ = 0;
  transaction_writes writes_;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, const std::string& host,
                                  std::function<void()> on_reply) {
  return std::make_unique<mysql_codec>(messages, notes, host, std::move(on_reply));
}

}  // namespace outboxlab::drill::mysql
