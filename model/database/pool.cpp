#include "model/database/pool.hpp"

namespace outboxlab::model::database {

void pool_user::request() {
  if (taken_at_ || queued_at_) {
    return;
  }
  if (pool_.free_ > 0) {
    take();
  } else {
    queued_at_ = host_.now();
    pool_.waiting_.push_back(this);
  }
}

awaitable<void> pool_user::wait() {
  const duration worked = host_.now() - queued_at_.value();
  while (!taken_at_) {
    co_await taken_.wait();
  }
  queued_at_.reset();
  const duration rest = taken_at_.value() + worked - host_.now();
  co_await host_.sleep(std::max(rest, duration{}));
}

void pool_user::release() {
  taken_.forget();
  if (std::exchange(queued_at_, std::nullopt)) {
    std::erase(pool_.waiting_, this);
  }
  if (const std::optional<instant> since = std::exchange(taken_at_, std::nullopt)) {
    pool_.busy_ += host_.now() - *since;
    ++pool_.free_;
  }
  if (pool_.free_ > 0 && !pool_.waiting_.empty()) {
    pool_user& next = *pool_.waiting_.front();
    pool_.waiting_.pop_front();
    next.take();
    host_.scheduler().schedule(host_.now(), &next.host_, [&next] { next.taken_.notify(); });
  }
}

void pool_user::take() {
  --pool_.free_;
  taken_at_ = host_.now();
}

}  // namespace outboxlab::model::database
