#include "servers/kafka/log_reader.hpp"

#include "servers/process/addresses.hpp"

namespace outboxlab::servers::kafka {

// librdkafka requires a group id, though the reader never joins the group or commits.
log_reader::log_reader(const std::string& brokers, bool committed_only)
    : client_(make_client(RD_KAFKA_CONSUMER, brokers,
                          {{"group.id", unique_name()},
                           {"enable.partition.eof", "true"},
                           {"isolation.level", committed_only ? "read_committed" : "read_uncommitted"}})) {}

std::vector<record> log_reader::read(const std::string& topic, offsets& next) {
  const metadata found = metadata_of(client_.get(), topic);
  std::set<partition_id> partitions;
  for (int each = 0; found && each < found->topics->partition_cnt; ++each) {
    partitions.emplace(topic, each);
  }
  return read(partitions, next);
}

std::vector<record> log_reader::read(const std::set<partition_id>& partitions, offsets& next) {
  const partition_list behind(rd_kafka_topic_partition_list_new(0));
  std::set<partition_id> unfinished;
  for (const partition_id& each : partitions) {
    std::int64_t first = 0;
    std::int64_t end = 0;
    require(rd_kafka_query_watermark_offsets(client_.get(), each.first.c_str(), each.second, &first, &end,
                                             longest_call_ms));
    if (const std::int64_t from = std::max(next[each], first); from < end) {
      rd_kafka_topic_partition_list_add(behind.get(), each.first.c_str(), each.second)->offset = from;
      unfinished.insert(each);
    }
  }
  require(rd_kafka_assign(client_.get(), behind.get()));
  std::vector<record> records;
  while (!unfinished.empty()) {
    const polled_message given(rd_kafka_consumer_poll(client_.get(), longest_call_ms));
    require(given ? RD_KAFKA_RESP_ERR_NO_ERROR : RD_KAFKA_RESP_ERR__TIMED_OUT);
    if (given->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      unfinished.erase({rd_kafka_topic_name(given->rkt), given->partition});
    } else if (given->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      const record& last = records.emplace_back(record_of(*given));
      next[{last.topic, last.partition}] = last.offset + 1;
    }
  }
  require(rd_kafka_assign(client_.get(), nullptr));
  return records;
}

}  // namespace outboxlab::servers::kafka
