#include "drill/protocols/kafka/codec.hpp"

namespace outboxlab::drill::kafka {
namespace {

using topic_partition = std::pair<std::string, std::int32_t>;

/// The codec for Kafka. Produce, OffsetCommit, TxnOffsetCommit and EndTxn are calls with a reply. For Fetch, only the
/// reply is a call, as the request names no message.
class kafka_codec final : public codec {
 public:
  kafka_codec(tracker& messages, traffic_notes& notes, kafka_memory& memory)
      : codec(notes), messages_(messages), memory_(memory) {}

  // Makes a Produce fail by setting acks=2. The broker refuses that value, and no client retries the error.
  void fail(unit& request, const failure& /*how*/) override {
    request.bytes.replace(request.carries->serial, 2, big_endian(2, 2));
    if (const auto sent = awaited_.find(byte_reader(request.bytes.substr(8, 4)).number(4)); sent != awaited_.end()) {
      sent->second.made_to_fail = true;
    }
  }

 private:
  struct open_call {
    kafka_api api;
    int version;
    const char* name = "";
    message_set messages = 0;
    /// For an offset commit: the offsets that it commits.
    std::map<topic_partition, std::int64_t> offsets = {};
    bool made_to_fail = false;
  };

  std::size_t frame_length(side from, std::string_view bytes) override {
    notes().wants_tls |= from == side::client && bytes.front() == tls_handshake;
    return bytes.size() < 4 ? incomplete : 4 + byte_reader(bytes).number(4);
  }

  void on_frame(side from, std::string_view frame, units& out) override {
    if (from == side::client) {
      on_request(frame, out);
    } else {
      on_reply(frame, out);
    }
  }

  void on_request(std::string_view frame, units& out) {
    notes().has_talked = true;
    byte_reader header(frame.substr(4));
    open_call sent{static_cast<kafka_api>(header.number(2)), static_cast<int>(header.number(2))};
    const std::uint64_t correlation = header.number(4);
    header.bytes(static_cast<std::size_t>(
        std::max<std::int16_t>(0, static_cast<std::int16_t>(header.number(2)))));  // The client's id.
    kafka_reader body(header.rest(), sent.api, sent.version);
    body.skip_tags();

    call passes{side::client};
    bool has_reply = true;
    if (sent.api == kafka_api::produce) {
      const std::string transaction(body.string(3));
      passes.serial = frame.size() - body.rest().size();
      has_reply = body.number(2) != 0;
      passes.failures = error_if(has_reply);
      passes.records = read_produce(body, transaction, sent);
    } else if (sent.api == kafka_api::fetch) {
      read_fetch(body);
    } else if (sent.api == kafka_api::offset_commit || sent.api == kafka_api::txn_offset_commit) {
      read_commit(body, sent);
    } else if (sent.api == kafka_api::sync_group || sent.api == kafka_api::consumer_group_heartbeat) {
      memory_.on_group(std::string(body.string()), memory_.is_application);
    } else if (sent.api == kafka_api::end_txn) {
      sent.name = "EndTxn";
      sent.messages = std::exchange(memory_.in_transaction[std::string(body.string())], 0);
    }
    passes.name = sent.name;
    passes.acknowledges = !sent.offsets.empty();
    passes.values = std::exchange(shown_, {});
    passes.messages = sent.messages;
    if (has_reply && newest_version(sent.api)) {
      awaited_.insert_or_assign(correlation, std::move(sent));
    }
    gather(side::client, frame);
    release(side::client, out, std::move(passes));
  }

  /// Calls `read` for each partition of each topic, with `body` just after the partition's number.
  template <class Read>
  void each_partition(kafka_reader& body, bool by_id, Read read) {
    body.each([&] {
      const std::string topic =
          by_id ? memory_.directory.topic_names[std::string(body.bytes(16))] : std::string(body.string());
      body.each([&] { read(topic_partition(topic, static_cast<std::int32_t>(body.number(4)))); });
    });
  }

  std::vector<record> read_records(kafka_reader& body, std::vector<aborted_transaction> aborted = {}) {
    std::optional<std::vector<record>> records = records_in(body.blob(), std::move(aborted));
    if (!records) {
      notes().blind_spot = "a batch of records in a format before Kafka 0.11, or that unpacks to over 16 MiB";
    }
    return std::move(records).value_or(std::vector<record>());
  }

  message_set messages_in(const std::string& topic, const record& read) {
    std::vector<std::string_view> values{read.key};
    for (const auto& [name, value] : read.headers) {
      values.push_back(value);
    }
    values.push_back(read.value);
    const message_set about = messages_.in_message(topic, values);
    if (about != 0 && shown_.empty()) {
      shown_ = values_to_show(topic, values);
    }
    return about;
  }

  std::vector<message_set> read_produce(kafka_reader& body, const std::string& transaction, open_call& sent) {
    std::vector<message_set> records;
    sent.name = publish_call;
    body.skip(4);  // The timeout.
    each_partition(body, sent.version >= 13, [&](const topic_partition& to) {
      for (const record& each : read_records(body)) {
        sent.messages |= records.emplace_back(messages_in(to.first, each));
      }
    });
    memory_.in_transaction[transaction] |= sent.messages;
    return records;
  }

  void read_fetch(kafka_reader& body) {
    notes().consumes = true;
    body.skip(body.version() < 15 ? 12 : 8);  // The replica id, longest wait and minimum bytes.
    body.skip(4, 3);                          // The maximum bytes.
    body.skip(1, 4);                          // The isolation level.
    body.skip(8, 7);                          // The session.
    each_partition(body, body.version() >= 13, [&](const topic_partition& from) {
      memory_.on_fetch(from.first);
      body.skip(4, 9);  // The leader's epoch.
      wanted_from_[from] = static_cast<std::int64_t>(body.number(8));
      body.skip(4, 12);  // Two fields for followers, and the partition's maximum bytes.
      body.skip(8, 5);
      body.skip(4);
    });
  }

  void read_commit(kafka_reader& body, open_call& sent) {
    const bool is_plain = sent.api == kafka_api::offset_commit;
    sent.name = is_plain ? "OffsetCommit" : "TxnOffsetCommit";
    const std::string transaction(is_plain ? "" : body.string());
    memory_.on_group(std::string(body.string()), memory_.is_application);
    body.skip(is_plain ? 0 : 10);                        // The producer.
    body.skip(4, is_plain ? 1 : 3);                      // The generation.
    body.string(is_plain ? 1 : 3);                       // The member.
    body.string(is_plain ? 7 : 3);                       // The group instance id.
    body.skip(is_plain && sent.version < 5 ? 8 : 0, 2);  // The retention.
    each_partition(body, false, [&](const topic_partition& in) {
      const std::int64_t next = sent.offsets[in] = static_cast<std::int64_t>(body.number(8));
      body.skip(4, is_plain ? 6 : 2);                    // The leader's epoch.
      body.skip(is_plain && sent.version == 1 ? 8 : 0);  // A timestamp.
      body.string();                                     // The client's metadata.
      const auto& fetched = memory_.uncommitted[in];
      if (!fetched.empty()) {
        shown_.push_back("offset " + std::to_string(next));
      }
      std::for_each(fetched.begin(), fetched.lower_bound(next),
                    [&sent](const auto& each) { sent.messages |= each.second; });
    });
    memory_.in_transaction[transaction] |= sent.messages;
  }

  void on_reply(std::string_view frame, units& out) {
    byte_reader header(frame.substr(4));
    const auto found = awaited_.extract(header.number(4));
    if (!found) {
      gather(side::server, frame);
      release(side::server, out);
      return;
    }
    const open_call& sent = found.mapped();
    kafka_reader body(header.rest(), sent.api, sent.version);
    if (sent.api != kafka_api::api_versions) {
      body.skip_tags();
    }
    call passes{side::server, sent.name, sent.messages};
    if (sent.api == kafka_api::produce) {
      passes.is_error = has_refused_produce(body);
      passes.was_made_to_fail = sent.made_to_fail;
    } else if (sent.api == kafka_api::fetch) {
      passes = {side::server, delivery_call, fetched_in(body)};
      passes.values = std::exchange(shown_, {});
    } else if (!sent.offsets.empty()) {
      passes.is_error = has_refused_commit(body, sent);
    } else if (sent.api == kafka_api::end_txn) {
      body.skip(4);  // The throttle time.
      passes.is_error = body.number(2) != 0;
    } else if (sent.api == kafka_api::sync_group) {
      notes().consumes |= is_left_idle(body);
    } else if (sent.api == kafka_api::consumer_group_heartbeat) {
      notes().consumes |= is_left_idle_by_heartbeat(body);
    }
    const bool carries_records = sent.api == kafka_api::produce || sent.api == kafka_api::fetch;
    gather(side::server,
           carries_records ? without_last_tags(frame, body) : redirected(frame, sent.api, body, memory_.directory));
    release(side::server, out, std::move(passes));
  }

  bool has_refused_produce(kafka_reader& body) {
    bool refused = false;
    each_partition(body, body.version() >= 13, [&](const topic_partition& /*to*/) {
      refused |= body.number(2) != 0;
      body.skip(8);  // Offsets and a time.
      body.skip(8, 2);
      body.skip(8, 5);
      if (body.version() >= 8) {
        body.each([&body] {  // The error of each record, and then the overall error message.
          body.skip(4);
          body.string();
        });
        body.string();
      }
    });
    body.skip(4, 1);  // The throttle time.
    return refused;
  }

  message_set fetched_in(kafka_reader& body) {
    message_set fetched = 0;
    body.skip(4, 1);  // The throttle time.
    body.skip(6, 7);  // The error code, and the session id.
    each_partition(body, body.version() >= 13, [&](const topic_partition& from) {
      body.skip(10);  // The error code, and the offsets at which the log ends and begins.
      body.skip(8, 4);
      body.skip(8, 5);
      // The broker lists aborted transactions only for a read_committed client. That client drops their records.
      std::vector<aborted_transaction> aborted;
      if (body.version() >= 4) {
        body.each([&] { aborted.push_back({body.number(8), body.number(8)}); });
      }
      body.skip(4, 11);  // The preferred read replica.
      for (record& each : read_records(body, std::move(aborted))) {
        // Skip records below the fetch offset. The broker sends whole batches, but the client ignores such records.
        if (const message_set about = each.offset >= wanted_from_[from] ? messages_in(from.first, each) : 0;
            about != 0) {
          if (fetched == 0) {
            shown_.push_back("offset " + std::to_string(each.offset));
          }
          fetched |= memory_.uncommitted[from][each.offset] = about;
          std::tie(each.topic, each.partition) = from;
          notes().redeliveries[about] = std::bind_front(memory_.publish, std::move(each));
        }
      }
    });
    return fetched;
  }

  bool has_refused_commit(kafka_reader& body, const open_call& sent) {
    bool refused = false;
    body.skip(4, sent.api == kafka_api::offset_commit ? 3 : 0);  // The throttle time.
    each_partition(body, false, [&](const topic_partition& in) {
      const auto asked = sent.offsets.find(in);
      refused |= body.number(2) != 0;
      if (!refused && asked != sent.offsets.end()) {
        auto& fetched = memory_.uncommitted[in];
        fetched.erase(fetched.begin(), fetched.lower_bound(asked->second));
      }
    });
    return refused;
  }

  /// Whether a SyncGroup reply gives the group member no partition. Such a member is ready, though it will never fetch.
  static bool is_left_idle(kafka_reader& body) {
    body.skip(4, 1);  // The throttle time.
    const bool has_joined = body.number(2) == 0;
    body.string(5);  // The protocol.
    body.string(5);
    byte_reader assignment(body.blob());
    assignment.bytes(2);  // The assignment's version.
    return has_joined && assignment.number(4) == 0;
  }

  /// Whether a heartbeat's reply assigns no partition, in Kafka 4's group protocol "consumer" (KIP-848).
  static bool is_left_idle_by_heartbeat(kafka_reader& body) {
    body.skip(4);  // The throttle time.
    const bool has_joined = body.number(2) == 0;
    body.string();  // The error's text, and the member.
    body.string();
    body.skip(8);  // The member's epoch, and the heartbeat interval.
    const bool has_assignment = body.number(1) == 1;
    const bool is_empty = body.number(1) == 1;
    return has_joined && has_assignment && is_empty;
  }

  tracker& messages_;
  kafka_memory& memory_;
  /// The values to show for the frame that is being read.
  id_list shown_;
  /// The requests that wait for a reply, by correlation id.
  std::map<std::uint64_t, open_call> awaited_;
  /// The latest fetch offset of each partition. A fetch names only the partitions whose offsets have changed.
  std::map<topic_partition, std::int64_t> wanted_from_;
};

}  // namespace

std::unique_ptr<codec> make_codec(tracker& messages, traffic_notes& notes, kafka_memory& memory) {
  return std::make_unique<kafka_codec>(messages, notes, memory);
}

}  // namespace outboxlab::drill::kafka
