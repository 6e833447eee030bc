#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <deque>
#include <utility>

#include "live/wire/byte_reader.hpp"
#include "live/wire/statement_name.hpp"
#include "live/wire/tap.hpp"

namespace outboxlab::live::wire {
namespace {

constexpr std::uint64_t ssl_request = 80877103;
constexpr std::uint64_t gss_request = 80877104;

std::vector<std::string_view> values_in(byte_reader& fields) {
  std::vector<std::string_view> values;
  for (std::uint64_t left = fields.number(2); left > 0 && !fields.rest().empty(); --left) {
    values.push_back(fields.counted());
  }
  return values;
}

std::string simple_query(std::string_view sql) {
  const std::size_t length = 4 + sql.size() + 1;
  return std::string{'Q', '\0', '\0', static_cast<char>(length >> 8), static_cast<char>(length)}.append(sql) + '\0';
}

/// A call is all that a client sends up to a Query or a Sync, and its reply all up to ReadyForQuery.
class postgres_follower final : public tap {
 public:
  postgres_follower(recogniser& messages, traffic_notes& notes) : messages_(messages), notes_(notes) {}
  postgres_follower(const postgres_follower&) = delete;
  postgres_follower& operator=(const postgres_follower&) = delete;
  ~postgres_follower() override { notes_.wants_tls |= asked_for_tls_ && !started_; }

  // The server itself raises the error, so that it leaves the transaction as a real one would.
  void fail(unit& request) override {
    const auto failed = std::ranges::find(awaited_, request.passes->serial, &call::serial);
    if (failed == awaited_.end()) {
      return;
    }
    failed->made_to_fail = true;
    const bool begins = boost::istarts_with(boost::trim_left_copy(failed->text), "BEGIN");
    const std::string& name = request.passes->call;
    const bool commits = boost::iends_with(name, "COMMIT") || boost::iequals(name, "END");
    request.bytes = simple_query(std::string(commits ? "ROLLBACK; " : (begins ? "BEGIN; " : "")) +
                                 "DO $$BEGIN RAISE 'a fault injected by outboxlab' USING ERRCODE = '40001'; END$$");
  }

 private:
  struct call {
    std::string text;
    message_set messages = 0;
    std::uint64_t serial = 0;
    bool ends_with_sync = false;
    bool made_to_fail = false;
  };

  struct portal {
    std::string text;
    message_set messages = 0;
  };

  std::size_t frame_length(side from, std::string_view bytes) override {
    const bool has_type = from == side::server || started_;
    if (!has_type && bytes.front() == tls_handshake) {
      notes_.wants_tls = true;
      return unknown;
    }
    const std::size_t type = has_type ? 1 : 0;
    if (bytes.size() < type + 4) {
      return incomplete;
    }
    const std::uint64_t length = byte_reader(bytes.substr(type)).number(4);
    return length >= 4 ? type + length : unknown;
  }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (from == side::server) {
      on_reply(frame, out);
    } else if (started_) {
      on_request(frame, out);
    } else if (const std::uint64_t code = byte_reader(frame.substr(4)).number(4);
               code == ssl_request || code == gss_request) {
      asked_for_tls_ = true;
      out.push_back({"N", {}, unit::route::back});
    } else {
      started_ = true;
      out.push_back({std::string(frame)});
    }
  }

  void on_request(std::string_view frame, units& out) {
    gather(side::client, frame, out);
    byte_reader fields(frame.substr(5));
    switch (frame.front()) {
      case 'Q': {  // Query
        const std::string_view text = fields.text();
        add_statement({std::string(text), messages_.in_statement(text, {})});
        end_call(out, false);
        break;
      }
      case 'P': {  // Parse
        const std::string name(fields.text());
        statements_[name] = fields.text();
        break;
      }
      case 'B': {  // Bind
        portal& bound = portals_[std::string(fields.text())];
        bound.text = statements_[std::string(fields.text())];
        fields.bytes(2 * fields.number(2));
        bound.messages = messages_.in_statement(bound.text, values_in(fields));
        break;
      }
      case 'E':  // Execute
        add_statement(portals_[std::string(fields.text())]);
        break;
      case 'S':  // Sync
      case 'F':  // FunctionCall
        std::exchange(sync_ends_copy_, false) ? release(side::client, out) : end_call(out, true);
        break;
      case 'H':  // Flush
        streams_replies_ = true;
        release(side::client, out);
        break;
      case 'D':  // Describe
      case 'C':  // Close
        break;
      default:
        release(side::client, out);
    }
  }

  void add_statement(const portal& statement) {
    notes_.has_talked = true;
    // A batch of one statement has one name, whatever its size.
    if (!building_.text.ends_with(statement.text) && building_.text.size() < most_held) {
      building_.text += (building_.text.empty() ? "" : "; ") + statement.text;
    }
    building_.messages |= statement.messages;
  }

  void end_call(units& out, bool by_sync) {
    call& sent = awaited_.emplace_back(std::exchange(building_, {}));
    sent.messages = sent.messages != 0 ? sent.messages : in_transaction_;
    sent.serial = ++calls_;
    sent.ends_with_sync = by_sync;
    std::optional<passage> passes = passage_of(side::client, sent, sent.messages);
    if (passes) {
      passes->can_fail = !streams_replies_ && !boost::istarts_with(passes->call, "ROLLBACK");
    }
    release(side::client, out, std::move(passes));
  }

  void on_reply(std::string_view frame, units& out) {
    const char type = frame.front();
    byte_reader fields(frame.substr(5));
    if (!awaited_.empty() && awaited_.front().made_to_fail && type != 'E' && type != 'Z') {
      return;
    }
    gather(side::server, frame, out);
    if (type == 'D') {  // DataRow
      in_rows_ |= messages_.in_record(values_in(fields));
    } else if (type == 'E') {  // ErrorResponse
      reply_is_error_ = true;
    } else if (type == 'W') {  // CopyBothResponse: replication has begun.
      stop_following();
    } else if (type == 'G') {  // CopyInResponse. The server has ignored the Sync that came with the COPY.
      sync_ends_copy_ = !awaited_.empty() && awaited_.front().ends_with_sync;
    }
    if (type == 'Z' && !awaited_.empty()) {  // ReadyForQuery
      end_reply(out, fields.rest() != "I");
    } else if (awaited_.empty() || streams_replies_ || type == 'G') {
      release(side::server, out);
    }
  }

  void end_reply(units& out, bool transaction_is_open) {
    const call answered = std::move(awaited_.front());
    awaited_.pop_front();
    const message_set about = in_rows_ != 0 ? in_rows_ : answered.messages;
    in_transaction_ = transaction_is_open ? in_transaction_ | about : 0;
    std::optional<passage> passes = passage_of(side::server, answered, about);
    if (passes) {
      passes->is_error = reply_is_error_;
    }
    release(side::server, out, std::move(passes));
    in_rows_ = 0;
    reply_is_error_ = false;
    streams_replies_ = streams_replies_ && (!awaited_.empty() || !building_.text.empty());
  }

  static std::optional<passage> passage_of(side from, const call& made, message_set about) {
    if (about == 0 || made.text.empty()) {
      return std::nullopt;
    }
    return passage{.from = from, .call = statement_name(made.text), .messages = about, .serial = made.serial};
  }

  recogniser& messages_;
  traffic_notes& notes_;
  bool asked_for_tls_ = false;
  bool started_ = false;
  /// By name. A driver sends the text of a prepared statement only once.
  std::map<std::string, std::string> statements_;
  std::map<std::string, portal> portals_;
  call building_;
  std::deque<call> awaited_;
  std::uint64_t calls_ = 0;
  /// After a Flush, the client may wait for part of a reply.
  bool streams_replies_ = false;
  bool sync_ends_copy_ = false;
  bool reply_is_error_ = false;
  message_set in_rows_ = 0;
  message_set in_transaction_ = 0;
};

}  // namespace

std::unique_ptr<tap> postgres_tap(recogniser& messages, traffic_notes& notes) {
  return std::make_unique<postgres_follower>(messages, notes);
}

}  // namespace outboxlab::live::wire
