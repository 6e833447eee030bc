#include "drill/protocols/redis/codec.hpp"

#include <boost/algorithm/string.hpp>
#include <deque>
#include <utility>

#include "drill/protocols/redis/commands.hpp"

namespace outboxlab::drill::redis {
namespace {

using servers::redis::parse;

command command_in(std::string_view frame) {
  std::vector<std::string> words;
  if (value list; frame.starts_with('*') && parse(frame, &list) > 0) {
    std::ranges::transform(list.items, std::back_inserter(words), [](value& each) { return std::move(each.text); });
  } else {
    boost::split(words, boost::trim_copy(std::string(frame)), boost::is_space(), boost::token_compress_on);
  }
  return command(std::move(words));
}

/// Trackers ignore the digits in a text, as those are usually values. In a call's name they are part of a script's
/// hash.
std::string without_digits(std::string name) {
  for (char& each : name) {
    each = each >= '0' && each <= '9' ? static_cast<char>(each - '0' + 'g') : each;
  }
  return name;
}

/// The codec for Redis. Each command is a call, also in a pipeline. The commands after MULTI are part of their EXEC.
class redis_codec final : public codec {
 public:
  redis_codec(tracker& messages, traffic_notes& notes, redis_memory& memory)
      : codec(notes), messages_(messages), memory_(memory) {}

  // The server gets a command that changes nothing, and the client gets an error in place of its reply.
  void fail(unit& request, const failure& /*how*/) override {
    if (const auto failed = std::ranges::find(awaited_, request.carries->serial, &open_call::serial);
        failed != awaited_.end()) {
      const bool is_exec = failed->sent.is({"EXEC"});
      request.bytes = servers::redis::encoded({is_exec ? "DISCARD" : "PING"});
      failed->error =
          is_exec ? "-EXECABORT Transaction discarded because of previous errors.\r\n"
                  : "-BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.\r\n";
    }
  }

 private:
  struct open_call {
    command sent;
    std::uint64_t serial = 0;
    /// The request. It is about no message if it is a poll, and has no name if the command was only queued.
    call request = {side::client};
    /// The reply that the client must get, if the command was made to fail.
    std::string_view error = {};
  };

  std::size_t frame_length(side from, std::string_view bytes) override {
    if (from == side::server || bytes.starts_with('*')) {
      return parse(bytes);
    }
    if (calls_ == 0 && bytes.front() == tls_handshake) {
      notes().wants_tls = true;
      return unknown;
    }
    const std::size_t end_of_line = bytes.find('\n');  // An inline command
    return end_of_line != std::string_view::npos ? end_of_line + 1 : incomplete;
  }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (from == side::client) {
      gather(from, frame);
      release(from, out, on_command(command_in(frame)));
      return;
    }
    value reply;
    parse(frame, &reply);
    if (is_push(reply) || awaited_.empty()) {
      gather(from, frame);
      release(from, out, on_push(reply));
      return;
    }
    const open_call answered = std::move(awaited_.front());
    awaited_.pop_front();
    gather(from, answered.error.empty() ? frame : answered.error);
    release(from, out, on_reply(answered, reply));
  }

  std::optional<call> on_command(command sent) {
    ++calls_;
    if (sent.verb().ends_with("SUBSCRIBE") || sent.verb().empty()) {
      is_subscribed_ |= !sent.verb().empty();
      notes().has_talked = notes().consumes = true;
      return std::nullopt;
    }
    if (sent.is({"MONITOR", "SYNC", "PSYNC"}) || (sent.is({"CLIENT"}) && boost::iequals(sent.argument(1), "reply"))) {
      give_up("Redis's " + sent.verb() + ", after which replies no longer match commands");
    }
    note_state(sent);
    call request{side::client};
    if (sent.is({"EXEC"}) && queued_) {
      request = *std::exchange(queued_, std::nullopt);
      request.name = "redis EXEC (" + request.name + ")";
      request.general_name = "redis EXEC";
    } else if (sent.kind() != call_kind::control && queued_) {
      add_to_transaction(request_for(sent));
    } else if (sent.kind() != call_kind::control) {
      request = request_for(sent);
    }
    request.serial = calls_;
    request.failures = {failure::form::error};
    notes().has_hidden_work |= request.messages != 0 && request.kind == call_kind::write;
    return awaited_.emplace_back(open_call{std::move(sent), calls_, std::move(request)}).request;
  }

  void note_state(const command& sent) {
    notes().has_talked = true;
    if (sent.is({"MULTI", "DISCARD", "RESET"})) {
      queued_ =
          sent.is({"MULTI"}) ? std::optional(call{.from = side::client, .kind = call_kind::control}) : std::nullopt;
    } else if (sent.is({"SELECT"})) {
      database_ = sent.argument(1);
    } else if (sent.is({"XCLAIM", "XAUTOCLAIM", "XPENDING"})) {
      const std::string given = sent.is({"XPENDING"}) ? sent.argument_after("IDLE") : sent.argument(4);
      const std::chrono::milliseconds idle(std::min(std::strtoul(given.c_str(), nullptr, 10), 86'400'000UL));
      memory_.readers.note(
          [idle](known_readers& known) { known.longest_idle = std::max<sim::duration>(known.longest_idle, idle); });
    } else if (sent.is_in(delivery_calls)) {
      notes().consumes |= sent.verb().starts_with('B') || sent.verb().starts_with("XREAD");
      memory_.readers.note([&](known_readers& known) {
        for (const std::string& each : sent.verb().starts_with('X') ? sent.keys() : std::vector<std::string>()) {
          known.streams.insert({database_, each});
        }
      });
    }
  }

  call request_for(const command& sent) {
    call request{.from = side::client, .name = "redis " + sent.name(), .kind = sent.kind()};
    const std::vector<std::string_view> values = sent.values();
    if (sent.is_in(publish_calls) && !values.empty()) {
      request.messages =
          messages_.in_message(key_name(values.front()), std::span(values).subspan(values.size() > 1 ? 1 : 0));
    } else if (sent.is({"XACK", "XDEL", "XACKDEL"})) {
      for (const std::string_view each : values) {
        const auto entry = memory_.entries.find(each);
        request.messages |= entry != memory_.entries.end() ? entry->second : 0;
      }
      request.acknowledges = true;
    } else if (!sent.is_in(delivery_calls)) {
      request.messages = messages_.in_statement(request.kind, without_digits(request.name), values, false);
    }
    request.values = request.messages != 0 ? values_to_show(request.name, values) : id_list();
    return request;
  }

  void add_to_transaction(const call& added) {
    constexpr std::size_t longest_name = 500;
    const std::string name = added.name.substr(added.name.find(' ') + 1);
    if (queued_->name.size() < longest_name && !boost::contains(queued_->name, name)) {
      queued_->name += (queued_->name.empty() ? "" : ", ") + name;
    }
    queued_->messages |= added.messages;
    queued_->kind = std::max(queued_->kind, added.kind);
    queued_->acknowledges |= added.acknowledges;
    queued_->values = queued_->values.empty() ? added.values : queued_->values;
  }

  std::optional<call> on_reply(const open_call& answered, const value& reply) {
    if (reply.is_error() && (reply.text.starts_with("WRONGPASS") || reply.text.starts_with("NOAUTH"))) {
      notes().refused_login = {memory_.host, reply.text};
    }
    call made = answered.request;
    if (made.name.empty()) {
      return std::nullopt;
    }
    made.from = side::server;
    made.failures.clear();
    made.was_made_to_fail = !answered.error.empty();
    made.is_error = made.was_made_to_fail || reply.is_error();
    const std::vector<std::string_view> values = strings_in(reply);
    message_set found = 0;
    if (answered.sent.is_in(delivery_calls) || answered.sent.is({"XCLAIM"})) {
      found = in_delivery(answered.sent, reply, values);
      // Only a group's read and a move leave a copy on the server.
      made.acknowledges = answered.sent.verb().ends_with("POP") || !answered.sent.argument_after("NOACK").empty();
    } else if (values.empty() && made.messages == 0) {
      messages_.note_empty_poll(without_digits(made.name));
    } else if (!values.empty() && !answered.sent.is_in(publish_calls)) {
      found = made.messages != 0 ? messages_.in_record(values)
                                 : messages_.in_polled_row(made.kind, without_digits(made.name), values);
    }
    if (found != 0) {
      made.is_poll = std::exchange(made.messages, found) == 0;
      made.values = values_to_show(made.name, values);
      notes().has_hidden_work |= made.kind == call_kind::write;
    }
    return made;
  }

  message_set in_delivery(const command& sent, const value& reply, value_list values) {
    const std::vector<std::string> keys = sent.keys();
    if (keys.empty() || values.empty()) {
      return 0;
    }
    const std::string source = key_name(std::ranges::min(keys));
    message_set found = sent.verb().starts_with('X') ? 0 : messages_.in_message(source, values);
    for (const value* entry : sent.verb().starts_with('X') ? entries_in(reply) : std::vector<const value*>()) {
      found |= memory_.entries[entry->at(0).text] = messages_.in_message(source, strings_in(entry->at(1)));
    }
    memory_.readers.note([&](known_readers& known) {
      for (const std::string& each : found != 0 && memory_.is_application ? keys : std::vector<std::string>()) {
        if (sent.is({"XREADGROUP"})) {
          known.groups.insert({{database_, each}, sent.argument_after("GROUP")});
        } else if (sent.verb().starts_with('B')) {
          known.lists.insert({database_, each});
        }
      }
    });
    return found;
  }

  /// Whether the server has sent a value unasked. RESP2 has no type for that, but uses lists on a subscribed
  /// connection.
  [[nodiscard]] bool is_push(const value& reply) const {
    const std::string& first = reply.at(0).text;
    return reply.type == '>' || (is_subscribed_ && (first.ends_with("message") || first.ends_with("subscribe")));
  }

  std::optional<call> on_push(const value& push) {
    const std::string& what = push.at(0).text;
    if (what.ends_with("subscribe")) {
      is_subscribed_ = push.at(2).text != "0";
    }
    if (!what.ends_with("message")) {
      return std::nullopt;
    }
    const std::string channel = key_name(push.at(1).text);
    const std::array<std::string_view, 1> body{push.items.back().text};
    return call{.from = side::server,
                .name = "redis message " + channel,
                .messages = messages_.in_message(channel, body),
                .acknowledges = true,
                .values = values_to_show(channel, body)};
  }

  tracker& messages_;
  redis_memory& memory_;
  std::uint64_t calls_ = 0;
  std::deque<open_call> awaited_;
  /// After MULTI: the commands so far, as one call.
  std::optional<call> queued_;
  std::string database_ = "0";
  bool is_subscribed_ = false;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, redis_memory& memory) {
  return std::make_unique<redis_codec>(messages, notes, memory);
}

}  // namespace outboxlab::drill::redis
