#include <deque>

#include "model/families/redis/client.hpp"
#include "model/families/redis/events.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::redis {
namespace {

class deployment final : public sim::deployment {
 public:
  deployment(sim::scheduler& scheduler, const design& config) : servers_(scheduler, config) {
    for (std::size_t index = 0; index < config.writers; ++index) {
      clients_.emplace_back(scheduler.at(to_id<node_id>(node_count + index)), servers_, config);
    }
    scheduler.record({.kind = &events::has_parts, .value = 2});
  }

  void offer(const sim::request& work) override {
    keys_[work.id] = work.key;
    clients_[number(work.node) - node_count].offer(work);
  }

  void inject(const sim::fault& what, node_id /*victim*/, message_id about) override {
    servers_.migrate(key_of(about), what.length);
  }

  void conclude() override { std::ranges::for_each(clients_, &client::record_pending); }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override {
    return servers_.evidence(key_of(about));
  }

 private:
  /// The key of a message. A fault that is triggered by time has no message, and gets the first key.
  [[nodiscard]] key_id key_of(message_id id) const {
    const auto found = keys_.find(id);
    return found != keys_.end() ? found->second : key_id{};
  }

  servers servers_;
  std::deque<client> clients_;
  std::map<message_id, key_id> keys_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config) {
  return std::make_unique<deployment>(scheduler, config);
}

}  // namespace outboxlab::model::redis
