#pragma once

#include "model/broker/ports.hpp"

namespace outboxlab::model {

/// A base class for a subscription that wraps another subscription, and overrides some of its calls.
class forwarding_subscription : public subscription {
 public:
  explicit forwarding_subscription(subscription& inner) : inner_(inner) {}

  awaitable<result<done>> requeue(const delivery& failed, duration after) override {
    return inner_.requeue(failed, after);
  }
  awaitable<result<done>> dead_letter(const delivery& failed) override { return inner_.dead_letter(failed); }
  awaitable<result<key_status>> check_key(const delivery& held) override { return inner_.check_key(held); }
  awaitable<result<done>> unblock_key(const delivery& handled) override { return inner_.unblock_key(handled); }

 protected:
  [[nodiscard]] subscription& inner() const { return inner_; }

 private:
  subscription& inner_;
};

}  // namespace outboxlab::model
