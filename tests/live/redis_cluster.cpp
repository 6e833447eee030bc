#include "tests/live/redis_cluster.hpp"

#include <span>

namespace outboxlab::tests {
namespace {

namespace redis = model::redis;

constexpr const char* redis_program = "/usr/bin/redis-server";

// NOLINTNEXTLINE(misc-no-recursion): replies nest
redis::reply converted(const redisReply& given) {
  using enum redis::reply::type;
  const std::map<int, redis::reply::type> types{{REDIS_REPLY_STATUS, status},   {REDIS_REPLY_ERROR, error},
                                                {REDIS_REPLY_INTEGER, integer}, {REDIS_REPLY_STRING, bulk},
                                                {REDIS_REPLY_NIL, null},        {REDIS_REPLY_ARRAY, array}};
  redis::reply made{types.at(given.type)};
  made.text = made.is == integer ? std::to_string(given.integer) : std::string(given.str, given.str + given.len);
  for (const redisReply* each : std::span(given.element, given.elements)) {
    made.items.push_back(converted(*each));
  }
  return made;
}

}  // namespace

redis_connection::redis_connection(const std::string& port)
    : context_(redisConnect("127.0.0.1", std::stoi(port)), redisFree) {}

redis::reply redis_connection::ask(const redis::command& words) {
  std::vector<const char*> pointers;
  std::ranges::transform(words, std::back_inserter(pointers), &std::string::c_str);
  const std::unique_ptr<void, decltype(&freeReplyObject)> answer(
      redisCommandArgv(context_.get(), static_cast<int>(pointers.size()), pointers.data(), nullptr), freeReplyObject);
  if (!answer) {
    throw std::runtime_error(context_->errstr);
  }
  return converted(*static_cast<const redisReply*>(answer.get()));
}

bool redis_cluster::installed() { return std::filesystem::exists(redis_program); }

redis_cluster::redis_cluster() : ports_(servers::free_ports(2 * redis::node_count)) {
  // Slots move to the second node. Give that node the highest epoch, so that stale gossip cannot move a slot back.
  const std::array<std::array<const char*, 3>, redis::node_count> slots_and_epoch{
      {{"0", "5460", "1"}, {"5461", "10922", "3"}, {"10923", "16383", "2"}}};
  for (std::size_t node = 0; node < redis::node_count; ++node) {
    const std::string& port = ports_[node];
    servers_
        .emplace_back(folder_, std::vector<std::string>{redis_program, "--bind", "127.0.0.1", "--port", port, "--save",
                                                        "", "--cluster-enabled", "yes", "--cluster-port",
                                                        ports_[redis::node_count + node], "--cluster-config-file",
                                                        port + ".conf"})
        .wait_until([&port] { return redis_connection(port).connected(); });
    admins_.emplace_back(port);
    const auto& [first, last, epoch] = slots_and_epoch[node];
    admin(node, {"CLUSTER", "ADDSLOTSRANGE", first, last});
    admin(node, {"CLUSTER", "SET-CONFIG-EPOCH", epoch});
    for (std::size_t earlier = 0; earlier < node; ++earlier) {
      admin(node, {"CLUSTER", "MEET", "127.0.0.1", ports_[earlier], ports_[redis::node_count + earlier]});
    }
  }
  for (std::size_t node = 0; node < redis::node_count; ++node) {
    servers_[node].wait_until([&] { return admin(node, {"CLUSTER", "INFO"}).text.starts_with("cluster_state:ok"); });
  }
}

void redis_cluster::erase_keys() {
  for (std::size_t node = 0; node < redis::node_count; ++node) {
    admin(node, {"FLUSHALL"});
  }
}

void redis_cluster::begin_migration(redis::slot moved) {
  admin(1, {"CLUSTER", "SETSLOT", std::to_string(moved), "IMPORTING", admin(0, {"CLUSTER", "MYID"}).text});
  admin(0, {"CLUSTER", "SETSLOT", std::to_string(moved), "MIGRATING", admin(1, {"CLUSTER", "MYID"}).text});
}

void redis_cluster::migrate(const std::string& key) {
  admin(0, {"MIGRATE", "127.0.0.1", ports_[1], key, "0", "5000", "REPLACE"});
}

void redis_cluster::finish_migration(redis::slot moved) {
  for (const redis::reply keys = admin(0, {"CLUSTER", "GETKEYSINSLOT", std::to_string(moved), "100"});
       const redis::reply& each : keys.items) {
    migrate(each.text);
  }
  for (const std::size_t node : {1U, 0U, 2U}) {
    admin(node, {"CLUSTER", "SETSLOT", std::to_string(moved), "NODE", admin(1, {"CLUSTER", "MYID"}).text});
  }
}

redis::reply redis_cluster::admin(std::size_t node, const redis::command& words) {
  redis::reply answer = admins_[node].ask(words);
  if (answer.is_error()) {
    throw std::runtime_error(words.front() + ": " + answer.text);
  }
  return answer;
}

}  // namespace outboxlab::tests
