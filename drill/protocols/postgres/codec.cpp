#include "drill/protocols/postgres/codec.hpp"

#include <deque>
#include <utility>

#include "drill/protocols/postgres/errors.hpp"
#include "drill/protocols/postgres/replication.hpp"
#include "drill/protocols/postgres/values.hpp"
#include "drill/protocols/transaction_writes.hpp"

namespace outboxlab::drill::postgres {
namespace {

constexpr std::uint64_t ssl_request = 80877103;
constexpr std::uint64_t gss_request = 80877104;

/// The codec for PostgreSQL. A call is everything that a client sends up to a Query, a Sync or a Flush. The reply ends
/// at ReadyForQuery. A Flush gets no ReadyForQuery, so its reply ends at the last expected answer or at an error.
class postgres_codec final : public codec {
 public:
  postgres_codec(tracker& messages, traffic_notes& notes, std::string host)
      : codec(notes), messages_(messages), host_(std::move(host)) {}
  postgres_codec(const postgres_codec&) = delete;
  postgres_codec& operator=(const postgres_codec&) = delete;
  ~postgres_codec() override { notes().wants_tls |= asked_for_tls_ && !started_; }

  void fail(unit& request, const failure& /*how*/) override {
    const auto failed = std::ranges::find(awaited_, request.carries->serial, &open_call::serial);
    if (failed != awaited_.end()) {
      const bool is_copy_data = request.bytes.front() == 'd' || request.bytes.front() == 'c';
      make_fail(request.bytes, is_copy_data ? error_site{error_site::form::copy} : *failed->site, failed->serial);
      failed->made_to_fail = true;
      failed->site = is_copy_data ? std::nullopt : failed->site;
    }
  }

 private:
  enum class ending : std::uint8_t { query, sync, flush };

  struct open_call {
    std::string text;
    call_kind kind = call_kind::control;
    id_list values;
    /// The request, if it is about a message.
    std::optional<call> request;
    message_set messages = 0;
    std::uint64_t serial = 0;
    ending ends_with = ending::sync;
    /// How many answers the call gets if nothing fails, and how many it has had so far.
    std::size_t answers = 0;
    std::size_t answered = 0;
    std::optional<error_site> site;
    bool made_to_fail = false;
    bool has_counted_rows = false;
  };

  struct portal {
    std::string text;
    call_kind kind = call_kind::control;
    message_set messages = 0;
    id_list values;
  };

  std::size_t frame_length(side from, std::string_view bytes) override {
    const bool has_type = from == side::server || started_;
    if (!has_type && bytes.front() == tls_handshake) {
      notes().wants_tls = true;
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
    if (replication_ && frame.front() == 'd') {
      gather(from, frame);
      release(from, out, replication_->call_in(from, frame.substr(5)));
    } else if (from == side::server) {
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
    const std::size_t offset = gathered(side::client);
    gather(side::client, frame);
    byte_reader fields(frame.substr(5));
    switch (frame.front()) {
      case 'Q':  // Query
        on_query(std::string(fields.text()), offset);
        end_call(out, ending::query);
        break;
      case 'P': {  // Parse
        const std::string name(fields.text());
        statements_[name] = fields.text();
        ++building_.answers;
        break;
      }
      case 'B': {  // Bind
        portal& bound = portals_[std::string(fields.text())];
        const std::string& text = statements_[std::string(fields.text())];
        fields.bytes(2 * fields.number(2));
        bound = bind(text, values_in(fields));
        ++building_.answers;
        break;
      }
      case 'E': {  // Execute
        const portal& bound = portals_[std::string(fields.text())];
        add_text(bound);
        add_statement({error_site::form::execute, role_of(bound.text), offset, 0, frame.size()});
        break;
      }
      case 'D':  // Describe
      case 'C':  // Close
        ++building_.answers;
        break;
      case 'S':  // Sync
      case 'F':  // FunctionCall
        on_sync(offset, out);
        break;
      case 'H':  // Flush
        if (building_.answers > 0) {
          end_call(out, ending::flush);
        } else {
          release(side::client, out);
        }
        break;
      case 'd':  // CopyData
        in_copy_ |= messages_.in_record(std::array{fields.rest()});
        break;
      case 'c':  // CopyDone
        on_copy_done(out);
        break;
      default:
        release(side::client, out);
    }
  }

  portal bind(const std::string& text, const std::vector<std::string_view>& parameters) {
    std::vector<std::string_view> values;
    for (const std::string_view each : parameters) {
      std::ranges::copy(elements_of(each), std::back_inserter(values));
    }
    portal bound{text, kind_of(text)};
    bound.messages = messages_.in_statement(bound.kind, text, values, std::ranges::any_of(parameters, is_empty_array));
    if ((bound.messages | in_transaction_) != 0) {
      bound.values =
          values.empty() ? values_to_show("", std::array<std::string_view, 1>{text}) : values_to_show(text, values);
    }
    return bound;
  }

  void on_query(const std::string& text, std::size_t offset) {
    add_text(bind(text, {}));
    for (const std::size_t start : statement_starts(text)) {
      add_statement({error_site::form::query, role_of(std::string_view(text).substr(start)), offset, start});
    }
  }

  void on_sync(std::size_t offset, units& out) {
    if (std::exchange(sync_ends_copy_, false)) {
      release(side::client, out);
      return;
    }
    // Statements sent with a Flush, outside any BEGIN, commit only at this Sync, so the Sync counts as a call.
    if (building_.text.empty() && has_uncommitted_work_ && !is_in_block_) {
      building_.text = "Sync";
      building_.site = {error_site::form::execute, statement_role::work, offset, 0, 0, building_.answers};
    }
    end_call(out, ending::sync);
  }

  void on_copy_done(units& out) {
    std::optional<call> passes;
    if (const message_set copied = std::exchange(in_copy_, 0); !awaited_.empty()) {
      open_call& copy = awaited_.back();
      copy.messages |= copied;
      passes = copy.request = request_of(copy, copied);
    }
    release(side::client, out, std::move(passes));
  }

  void add_text(const portal& bound) {
    const std::string& text = bound.text;
    notes().has_talked = true;
    // Skip a repeated statement, so that a batch has the same name whatever its size.
    if (!building_.text.ends_with(text) && building_.text.size() < most_held) {
      building_.text += (building_.text.empty() ? "" : "; ") + text;
    }
    building_.messages |= bound.messages;
    building_.kind = std::max(building_.kind, bound.kind);
    building_.values = building_.values.empty() ? bound.values : building_.values;
  }

  void add_statement(error_site here) {
    here.answers_before = building_.answers++;
    if (can_fail(here.role) && (!building_.site || building_.site->yields_to(here.role))) {
      building_.site = here;
    }
    last_role_ = here.role;
    const bool ends_block = here.role == statement_role::commit || here.role == statement_role::rollback;
    is_in_block_ = here.role == statement_role::begin || (is_in_block_ && !ends_block);
    has_uncommitted_work_ = here.role == statement_role::work || (has_uncommitted_work_ && !ends_block);
  }

  // Ends the current call. It also updates the transaction's state, as the next call may come before the reply.
  void end_call(units& out, ending last) {
    open_call& sent = awaited_.emplace_back(std::exchange(building_, {}));
    sent.messages = sent.messages != 0 ? sent.messages : in_transaction_;
    sent.serial = ++calls_;
    sent.ends_with = last;
    has_uncommitted_work_ &= last == ending::flush;
    const bool stays_open = is_in_block_ || has_uncommitted_work_;
    in_transaction_ = stays_open ? in_transaction_ | sent.messages : 0;
    sent.request = request_of(sent, sent.messages);
    if (sent.request) {
      writes_.note(*sent.request, !stays_open, last_role_ == statement_role::rollback);
    }
    release(side::client, out, sent.request);
  }

  void on_reply(std::string_view frame, units& out) {
    const char type = frame.front();
    byte_reader fields(frame.substr(5));
    if (type == 'Z') {  // ReadyForQuery
      drop_skipped_calls();
      replication_.reset();
      is_logged_in_ = true;
    } else if (type == 'E' && !is_logged_in_) {
      note_refusal(frame);
    }
    if (awaited_.empty() || replication_ || (is_skipping_ && type != 'Z')) {
      gather(side::server, frame);
      release(side::server, out);
      return;
    }
    open_call& asked = awaited_.front();
    if (asked.made_to_fail && type == 'E') {
      gather(side::server, as_injected(std::string(frame)));
    } else if (!answers_the_labs_statement(asked, type)) {
      gather(side::server, frame);
      // A Query gets one answer for each statement, so count only CommandComplete there.
      asked.answered +=
          std::string_view(asked.ends_with == ending::query ? "C" : "123TnCIs").find(type) != unknown ? 1 : 0;
    }
    take_in(asked, type, fields, out);
  }

  /// Records an error at login if it is about the user or the database, and so will not go away by itself.
  void note_refusal(std::string_view error) {
    using namespace std::string_view_literals;
    if (const std::size_t message = error.find("\0M"sv);
        message != unknown && (error.find("\0C28"sv) != unknown || error.find("\0C3D"sv) != unknown)) {
      notes().refused_login = {host_, std::string(byte_reader(error.substr(message + 2)).text())};
    }
  }

  /// Whether a frame answers a statement that `make_fail` has inserted. The client must see only the error.
  static bool answers_the_labs_statement(const open_call& asked, char type) {
    return asked.made_to_fail && asked.site && asked.answered >= asked.site->answers_before &&
           std::string_view("12CN").find(type) != unknown;
  }

  void take_in(open_call& asked, char type, byte_reader& fields, units& out) {
    if (type == 'D') {  // DataRow
      const std::vector<std::string_view> values = values_in(fields);
      const message_set found =
          asked.messages == 0 ? messages_.in_polled_row(asked.kind, asked.text, values) : messages_.in_record(values);
      if (asked.messages == 0 && found != 0 && in_rows_ == 0) {
        asked.values = values_to_show(asked.text, values);
      }
      in_rows_ |= found;
      reply_has_rows_ = true;
    } else if (type == 'C') {  // CommandComplete, such as "UPDATE 3"
      const std::string_view tag = fields.text();
      const bool counts_rows = !tag.empty() && std::isdigit(tag.back()) != 0 && !tag.ends_with(" 0");
      if (counts_rows && asked.messages == 0 && !reply_has_rows_) {
        in_rows_ |= messages_.in_polled_row(asked.kind, asked.text, {});
      }
      asked.has_counted_rows |= counts_rows;
    } else if (type == 'E') {  // ErrorResponse
      reply_is_error_ = true;
    } else if (type == 'G') {  // CopyInResponse. The server has ignored the Sync that came with the COPY.
      sync_ends_copy_ = asked.ends_with == ending::sync;
      release(side::server, out);
    } else if (type == 'W') {  // CopyBothResponse
      replication_.emplace(messages_);
      notes().consumes = notes().has_hidden_work = true;
      release(side::server, out);
    }
    if (type == 'Z') {
      end_reply(out, fields.rest() != "I");
    } else if (asked.ends_with == ending::flush && (reply_is_error_ || asked.answered == asked.answers)) {
      is_skipping_ = reply_is_error_;
      end_reply(out, std::nullopt);
    }
  }

  /// Forgets the calls that will get no reply. After an error, the server ignores all messages up to the next Sync.
  void drop_skipped_calls() {
    while (!awaited_.empty() && (awaited_.front().ends_with == ending::flush ||
                                 (is_skipping_ && awaited_.front().ends_with == ending::query))) {
      awaited_.pop_front();
    }
    is_skipping_ = false;
  }

  /// Ends the reply to the oldest call. `is_in_block` says if a transaction is open; only ReadyForQuery reports that.
  void end_reply(units& out, std::optional<bool> is_in_block) {
    open_call answered = std::move(awaited_.front());
    awaited_.pop_front();
    const message_set about = in_rows_ != 0 ? in_rows_ : answered.messages;
    if (is_in_block && awaited_.empty() && building_.answers == 0) {
      is_in_block_ = *is_in_block;
    }
    in_transaction_ =
        is_in_block_ || has_uncommitted_work_ ? in_transaction_ | (awaited_.empty() ? about : in_rows_) : 0;
    std::optional<call> passes = answered.request ? answered.request : request_of(answered, about);
    if (passes) {
      passes->from = side::server;
      passes->messages = about;
      passes->failures.clear();
      passes->is_poll = !answered.request;
      passes->is_error = reply_is_error_;
      passes->has_changed_nothing = !answered.has_counted_rows;
      passes->was_made_to_fail = answered.made_to_fail;
    }
    release(side::server, out, std::move(passes));
    if (about == 0 && !reply_has_rows_ && !reply_is_error_) {
      messages_.note_empty_poll(answered.text);
    }
    in_rows_ = 0;
    reply_has_rows_ = reply_is_error_ = false;
  }

  static std::optional<call> request_of(const open_call& made, message_set about) {
    if (about == 0 || made.text.empty()) {
      return std::nullopt;
    }
    return call{.from = side::client,
                .name = statement_name(made.text),
                .messages = about,
                .failures = error_if(made.site.has_value()),
                .serial = made.serial,
                .kind = made.kind,
                .values = made.values};
  }

  tracker& messages_;
  std::string host_;
  bool is_logged_in_ = false;
  bool asked_for_tls_ = false;
  bool started_ = false;
  /// The text of each prepared statement, by name. A driver sends the text only once.
  std::map<std::string, std::string> statements_;
  std::map<std::string, portal> portals_;
  open_call building_;
  std::deque<open_call> awaited_;
  std::uint64_t calls_ = 0;

  /// Whether the client has sent BEGIN, and no COMMIT or ROLLBACK since.
  bool is_in_block_ = false;
  /// Whether a statement has been sent since the last Sync or COMMIT.
  bool has_uncommitted_work_ = false;
  message_set in_transaction_ = 0;
  transaction_writes writes_;
  statement_role last_role_ = statement_role::session;

  bool sync_ends_copy_ = false;
  message_set in_copy_ = 0;
  std::optional<replication_stream> replication_;

  /// Whether the server is ignoring messages, which it does from an error until the next ReadyForQuery.
  bool is_skipping_ = false;
  bool reply_is_error_ = false;
  bool reply_has_rows_ = false;
  message_set in_rows_ = 0;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, const std::string& host) {
  return std::make_unique<postgres_codec>(messages, notes, host);
}

}  // namespace outboxlab::drill::postgres
