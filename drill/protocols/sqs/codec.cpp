#include "drill/protocols/sqs/codec.hpp"

#include <boost/algorithm/string.hpp>
#include <deque>

#include "drill/protocols/sqs/wire_format.hpp"

namespace outboxlab::drill::sqs {
namespace {

using nlohmann::json;

bool keeps_order(const std::string& queue) { return queue.ends_with(".fifo"); }

/// SQS delays a message by at most 15 minutes.
long delay_for(const failure& how) {
  return std::clamp<long>(std::chrono::ceil<std::chrono::seconds>(how.length).count(), 1, 900);
}

/// The position of the first entry that a failure hits.
std::size_t first_hit(const std::vector<message_set>& entries, const failure& how) {
  return static_cast<std::size_t>(
      std::ranges::find_if(entries, [&how](message_set each) { return (each & how.hits) != 0; }) - entries.begin());
}

/// Sends a copy of a received message. Programs will see the copy under the original's id.
void send_copy(sqs_memory& memory, const std::string& queue, const json& message, long delay) {
  json copy{{"MessageBody", text_at(message, "Body")}, {"DelaySeconds", delay}};
  if (message.contains("MessageAttributes")) {
    copy["MessageAttributes"] = message["MessageAttributes"];
  }
  memory.original_ids[text_at(memory.call("SendMessage", queue, copy), "MessageId")] = text_at(message, "MessageId");
}

/// The codec for SQS. Each request is a call, except ReceiveMessage, of which only a reply with messages is.
class sqs_codec final : public codec {
 public:
  sqs_codec(tracker& messages, traffic_notes& notes, sqs_memory& memory, bool is_application)
      : codec(notes), messages_(messages), memory_(memory), is_application_(is_application) {}

  void fail(unit& changed, const failure& how) override {
    const auto failed =
        std::ranges::find(awaited_, changed.carries->serial, [](const open_call& each) { return each.request.serial; });
    if (changed.carries->from == side::server) {
      hold_delivery_back(changed, how);
    } else if (failed != awaited_.end()) {
      fail_request(*failed, changed, how);
      if (changed.goes == unit::route::back) {
        awaited_.erase(failed);
      }
    }
  }

 private:
  struct open_call {
    const wire_format* format;
    http_message sent;
    sqs_request asked;
    call request = {side::client};
    /// The messages of each entry.
    std::vector<message_set> entries = {};
    /// The entry that the lab has taken out of a batch.
    std::optional<std::size_t> refused = {};
  };

  /// The latest reply with messages.
  struct delivery {
    const wire_format* format = nullptr;
    std::string queue;
    http_message reply;
    std::vector<json> messages;
    std::vector<message_set> entries;
  };

  static void fail_request(open_call& failed, unit& changed, const failure& how) {
    const wire_format& format = *failed.format;
    const std::size_t hit = first_hit(failed.entries, how);
    if (how.is == failure::form::reordering) {
      changed.bytes = failed.sent.with_body(format.with_delay(failed.sent.body, hit, delay_for(how)));
      return;
    }
    failed.refused = hit;
    if (how.is == failure::form::partial_batch && failed.entries.size() > 1) {
      changed.bytes = failed.sent.with_body(format.without_entry(failed.sent.body, hit));
      return;
    }
    const std::string answer = how.is == failure::form::error
                                   ? format.response("500 Internal Server Error").with_body(format.internal_error())
                                   : format.response("200 OK").with_body(
                                         format.with_failure("", failed.asked.action, failed.asked.entries.at(hit).id));
    changed = {answer, reply_to(failed, true), unit::route::back};
  }

  /// Takes a message out of a reply, and puts it back in its queue as one that has never been received.
  void hold_delivery_back(unit& changed, const failure& how) {
    const std::size_t hit = first_hit(delivered_.entries, how);
    const json& message = delivered_.messages.at(hit);
    send_copy(memory_, delivered_.queue, message, delay_for(how));
    memory_.call("DeleteMessage", delivered_.queue, {{"ReceiptHandle", text_at(message, "ReceiptHandle")}});
    changed.bytes = delivered_.reply.with_body(delivered_.format->without_message(delivered_.reply.body, hit));
  }

  std::size_t frame_length(side from, std::string_view bytes) override {
    if (from == side::client && bytes.front() == tls_handshake) {
      notes().wants_tls = true;
      return unknown;
    }
    parsed_ = {};
    return from == side::client ? parse_request(bytes, parsed_) : parse_response(bytes, parsed_);
  }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (from == side::client) {
      notes().has_talked = true;
      memory_.on_request(frame);
      const wire_format& format = wire_format::of(parsed_);
      gather(from, frame);
      release(from, out, on_request(awaited_.emplace_back(open_call{&format, parsed_, format.read(parsed_)})));
    } else if (awaited_.empty() || parsed_.status < 200) {
      out.push_back({std::string(frame)});
    } else {
      const open_call answered = std::move(awaited_.front());
      awaited_.pop_front();
      on_reply(answered, frame, out);
    }
  }

  call on_request(open_call& sent) {
    const auto& [action, queue, entries, visibility] = sent.asked;
    call& request = sent.request;
    request.name = boost::trim_right_copy("sqs " + (action.empty() ? "request" : action.substr(0, 80)) + " " +
                                          queue.substr(0, 80));
    request.serial = ++calls_;
    request.failures = {failure::form::error};
    request.acknowledges = action.starts_with("DeleteMessage");
    const bool sends = action.starts_with("SendMessage");
    if (action == "ReceiveMessage" || action.starts_with("ChangeMessageVisibility")) {
      notes().consumes = true;
      memory_.on_consumer(queue, is_application_, std::chrono::seconds(std::clamp(visibility, 0L, 43'200L)));
    }
    for (const request_entry& each : entries) {
      const std::vector<std::string_view> values(each.values.begin(), each.values.end());
      request.messages |=
          sent.entries.emplace_back(sends ? messages_.in_message(queue, values) : memory_.receipts[each.receipt]);
      request.values = request.values.empty() ? values_to_show(request.name, values) : request.values;
    }
    // moto also has other services, such as SNS.
    if (queue.empty() && !action.starts_with("Get") && !action.starts_with("List")) {
      request.messages =
          messages_.in_request(call_kind::write, request.name, std::array<std::string_view, 2>{"", sent.sent.body});
      return request;
    }
    if (action.ends_with("Batch")) {
      request.failures.insert(failure::form::partial_batch);
    }
    if (sends && !keeps_order(queue)) {
      request.failures.insert(failure::form::reordering);
    }
    return request;
  }

  void on_reply(const open_call& answered, std::string_view frame, units& out) {
    std::string body = parsed_.body;
    if (answered.refused && parsed_.status == 200) {
      body =
          answered.format->with_failure(body, answered.asked.action, answered.asked.entries.at(*answered.refused).id);
    }
    for (const auto& [copy, original] : memory_.original_ids) {
      boost::replace_all(body, copy, original);
    }
    gather(side::server, body == parsed_.body ? frame : parsed_.with_body(body));
    parsed_.body = std::move(body);
    release(
        side::server, out,
        answered.asked.action == "ReceiveMessage" ? on_delivery(answered) : reply_to(answered, parsed_.status >= 400));
  }

  static call reply_to(const open_call& answered, bool is_error) {
    call reply = answered.request;
    reply.from = side::server;
    reply.failures.clear();
    reply.was_made_to_fail = answered.refused.has_value();
    reply.is_error = is_error || reply.was_made_to_fail;
    return reply;
  }

  call on_delivery(const open_call& answered) {
    const std::string& queue = answered.asked.queue;
    call made{side::server, answered.request.name};
    delivered_ = {answered.format, queue, parsed_, answered.format->messages_in(parsed_.body)};
    for (const json& each : delivered_.messages) {
      const std::vector<std::string> texts = values_of(each, "Body");
      const std::vector<std::string_view> values(texts.begin(), texts.end());
      const message_set about = delivered_.entries.emplace_back(messages_.in_message(queue, values));
      made.messages |= memory_.receipts[text_at(each, "ReceiptHandle")] = about;
      made.values = made.values.empty() ? values_to_show(queue, values) : made.values;
      if (!keeps_order(queue)) {
        made.failures = {failure::form::reordering};
        notes().redeliveries[about] = [&memory = memory_, queue, each] { send_copy(memory, queue, each, 0); };
      }
    }
    return made;
  }

  tracker& messages_;
  sqs_memory& memory_;
  bool is_application_;
  /// The message that `frame_length` has last found.
  http_message parsed_;
  std::uint64_t calls_ = 0;
  std::deque<open_call> awaited_;
  delivery delivered_;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, sqs_memory& memory, bool is_application) {
  return std::make_unique<sqs_codec>(messages, notes, memory, is_application);
}

}  // namespace outboxlab::drill::sqs
