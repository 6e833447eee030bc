#include "live/kafka/member.hpp"

#include <span>

#include "live/runtime/payload.hpp"

namespace outboxlab::live::kafka {

member::member(const std::string& brokers, std::string topic, properties settings, std::uint32_t& generations)
    : topic_(std::move(topic)),
      generations_(generations),
      client_(make_client(RD_KAFKA_CONSUMER, brokers, std::move(settings), [this](rd_kafka_conf_t* config) {
        rd_kafka_conf_set_opaque(config, this);
        rd_kafka_conf_set_rebalance_cb(
            config, [](rd_kafka_t* /*by*/, rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* given,
                       void* self) { static_cast<member*>(self)->on_rebalance(event, *given); });
      })) {
  metadata_of(client_.get(), topic_);
  const partition_list topics(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(topics.get(), topic_.c_str(), RD_KAFKA_PARTITION_UA);
  require(rd_kafka_subscribe(client_.get(), topics.get()));
}

member::~member() {
  if (revoked_) {
    give_up_partitions();
  }
}

void member::on_rebalance(rd_kafka_resp_err_t event, const rd_kafka_topic_partition_list_t& given) {
  if (event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    generation_ = ++generations_;
    for (const rd_kafka_topic_partition_t& each : std::span(given.elems, static_cast<std::size_t>(given.cnt))) {
      partitions_[each.partition] = {};
    }
    rd_kafka_assign(client_.get(), &given);
  } else if (rd_kafka_assignment_lost(client_.get()) != 0 || partitions_.empty()) {
    give_up_partitions();
  } else {
    revoked_ = true;
  }
}

void member::give_up_partitions() {
  partitions_.clear();
  generation_ = 0;
  revoked_ = false;
  rd_kafka_assign(client_.get(), nullptr);
}

void member::poll() {
  while (const polled_message given{rd_kafka_consumer_poll(client_.get(), 0)}) {
    if (given->err == RD_KAFKA_RESP_ERR_NO_ERROR && partitions_.contains(given->partition)) {
      partition& part = partitions_[given->partition];
      delivery& next = part.records.emplace_back(read_payload(record_of(*given).value));
      next.lane = static_cast<std::uint32_t>(given->partition);
      next.generation = generation_;
      next.receipt = static_cast<std::uint64_t>(given->offset);
      part.fetched_to = given->offset + 1;
    }
  }
  if (revoked_ && std::ranges::all_of(partitions_, [](const auto& each) { return each.second.taken == 0; })) {
    give_up_partitions();
  }
}

bool member::has_reached(const std::map<std::int32_t, std::int64_t>& ends) const {
  return std::ranges::all_of(ends, [this](const auto& end) {
    const auto own = partitions_.find(end.first);
    return own == partitions_.end() || own->second.fetched_to >= end.second;
  });
}

deliveries member::take(std::size_t most) {
  deliveries taken;
  auto next = partitions_.upper_bound(last_served_);
  for (std::size_t empty = 0; is_assigned() && taken.size() < most && empty < partitions_.size(); ++next) {
    next = next == partitions_.end() ? partitions_.begin() : next;
    partition& part = next->second;
    empty = part.taken < part.records.size() ? 0 : empty + 1;
    if (empty == 0) {
      taken.push_back(part.records[part.taken++]);
      last_served_ = next->first;
    }
  }
  return taken;
}

void member::settle_taken(bool arrived) {
  for (auto& [index, part] : partitions_) {
    part.taken = part.arrived = arrived ? part.taken : part.arrived;
  }
}

bool member::acknowledge(const delivery& handled) {
  if (handled.generation != generation_) {
    return false;
  }
  const auto index = static_cast<std::int32_t>(handled.lane);
  partition& part = partitions_.at(index);
  part.finished.insert(handled.receipt);
  std::optional<std::uint64_t> last_finished;
  for (; part.arrived > 0 && part.finished.erase(part.records.front().receipt) > 0; --part.taken, --part.arrived) {
    last_finished = part.records.front().receipt;
    part.records.pop_front();
  }
  if (!last_finished) {
    return true;
  }
  const partition_list next(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(next.get(), topic_.c_str(), index)->offset =
      static_cast<std::int64_t>(*last_finished) + 1;
  return rd_kafka_commit(client_.get(), next.get(), 0) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

void member::leave() {
  if (revoked_) {
    give_up_partitions();
  }
  partitions_.clear();
  rd_kafka_consumer_close(client_.get());
}

}  // namespace outboxlab::live::kafka
