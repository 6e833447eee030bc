#include "model/families/outbox/actors/consumer/dispatcher.hpp"

#include <list>

#include "sim/kernel/signal.hpp"

namespace outboxlab::model::outbox {
namespace {

/// Handles deliveries one at a time, on the thread that polls.
class in_turn final : public dispatcher {
 public:
  in_turn(worker only, std::size_t prefetch) : worker_(std::move(only)), prefetch_(prefetch) {}

  awaitable<std::size_t> dispatch(deliveries received) override {
    for (const delivery& each : received) {
      co_await worker_.process(each);
    }
    co_return prefetch_;
  }

 private:
  worker worker_;
  std::size_t prefetch_;
};

/// Handles deliveries on a pool of threads. Meanwhile polling continues, and fills a buffer.
class thread_pool final : public dispatcher {
 public:
  thread_pool(sim::host& host, worker_factory make_worker, const consumer_config& config)
      : host_(host), make_worker_(std::move(make_worker)), config_(config) {}

  awaitable<std::size_t> dispatch(deliveries received) override {
    buffer_.insert(buffer_.end(), received.begin(), received.end());
    unfinished_ += received.size();
    while (!idle_.empty() || threads_.size() < config_.threads) {
      const std::optional<delivery> first = take();
      if (!first) {
        break;
      }
      if (idle_.empty()) {
        idle_.push_back(&threads_.emplace_back(make_worker_()));
      }
      host_.spawn(work(*idle_.back(), *first));
      idle_.pop_back();
    }
    if (unfinished_ >= config_.prefetch) {
      co_await room_.wait();
    }
    co_return config_.prefetch - unfinished_;
  }

 private:
  [[nodiscard]] std::uint32_t lane_of(const delivery& held) const {
    return config_.dispatch == dispatch_kind::by_key ? static_cast<std::uint32_t>(held.payload.key) : held.lane;
  }

  std::optional<delivery> take() {
    const auto free = std::ranges::find_if(buffer_, [this](const delivery& each) {
      return config_.dispatch == dispatch_kind::concurrent || !busy_lanes_.contains(lane_of(each));
    });
    if (free == buffer_.end()) {
      return std::nullopt;
    }
    const delivery taken = *free;
    buffer_.erase(free);
    busy_lanes_.insert(lane_of(taken));
    return taken;
  }

  awaitable<void> work(worker& thread, std::optional<delivery> next) {
    for (; next; next = take()) {
      co_await thread.process(*next);
      busy_lanes_.erase(lane_of(*next));
      --unfinished_;
      room_.notify();
    }
    idle_.push_back(&thread);
  }

  sim::host& host_;
  worker_factory make_worker_;
  std::list<worker> threads_;
  const consumer_config& config_;
  std::vector<worker*> idle_;
  std::list<delivery> buffer_;
  std::set<std::uint32_t> busy_lanes_;
  std::size_t unfinished_ = 0;
  sim::signal room_;
};

}  // namespace

std::unique_ptr<dispatcher> make_dispatcher(sim::host& host, worker_factory make_worker,
                                            const consumer_config& config) {
  if (config.threads == 1) {
    return std::make_unique<in_turn>(make_worker(), config.prefetch);
  }
  return std::make_unique<thread_pool>(host, std::move(make_worker), config);
}

}  // namespace outboxlab::model::outbox
