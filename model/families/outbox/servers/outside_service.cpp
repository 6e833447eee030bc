#include "model/families/outbox/servers/outside_service.hpp"

#include <fmt/format.h>

#include "model/families/outbox/events.hpp"
#include "model/families/outbox/operations.hpp"

namespace outboxlab::model::outbox {

class outside_service::link final : public external_api {
 public:
  link(sim::node& from, outside_service& to)
      : channel_({from, to.host_, to.design_.costs.network, to.design_.costs.timeout}), server_(to) {}

  awaitable<result<charge_result>> make_charge(const message& cause, std::optional<idempotency_key> key) override {
    return channel_.ask<charge_result>(operations::make_charge, cause.id, 0s, [this, cause, key](const auto& answer) {
      answer.send(server_.make_charge(cause, key), work());
    });
  }

  awaitable<result<std::vector<charge>>> list_charges(message_id business) override {
    return channel_.ask<std::vector<charge>>(
        operations::list_charges, business, 0s,
        [this, business](const auto& answer) { answer.send(server_.list_charges(business), work()); });
  }

  awaitable<result<done>> refund(charge made) override {
    return channel_.ask<done>(operations::refund, made.business, 0s, [this, made](const auto& answer) {
      server_.refund(made);
      answer.send(done{}, work());
    });
  }

  awaitable<result<done>> compensate(const message& cause, std::optional<idempotency_key> key) override {
    return channel_.ask<done>(operations::refund, cause.id, 0s, [this, cause, key](const auto& answer) {
      server_.compensate(cause, key);
      answer.send(done{}, work());
    });
  }

 private:
  [[nodiscard]] duration work() const { return server_.design_.costs.external; }

  sim::channel channel_;
  outside_service& server_;
};

outside_service::outside_service(sim::node& host, const design& config, request_courses* courses)
    : host_(host), design_(config), courses_(courses) {
  host.record({&events::calls_outside});
}

std::unique_ptr<external_api> outside_service::connect(sim::node& from) { return std::make_unique<link>(from, *this); }

bool outside_service::knows(std::optional<idempotency_key> key, message_id about) {
  if (!key) {
    return false;
  }
  const auto known = reserved_.find(*key);
  if (known != reserved_.end() && !host_.has_reached(known->second + design_.external.key_retention)) {
    host_.record({&events::replayed, about});
    return true;
  }
  reserved_[*key] = host_.wall_clock();
  return false;
}

charge_result outside_service::make_charge(const message& cause, std::optional<idempotency_key> key) {
  const bool has_had_key = key && reserved_.contains(*key);
  if (knows(key, cause.id)) {
    return refused_.contains(key.value()) ? charge_result::refused : charge_result::charged;
  }
  if (courses_ != nullptr && take_choice(*courses_, request_of(cause.business), 2, host_) == 1) {
    if (key) {
      refused_.insert(*key);
    }
    host_.record({&events::charge_refused, cause.id});
    return charge_result::refused;
  }
  if (key) {
    refused_.erase(*key);
  }
  host_.changed();
  charges_.emplace(cause.business, to_id<charge_id>(++last_charge_));
  host_.record(
      {.kind = has_had_key ? &events::charged_anew : &events::charged, .message = cause.id, .other = cause.business});
  return charge_result::charged;
}

std::vector<charge> outside_service::list_charges(message_id business) const {
  const bool all = business == message_id::none;
  const auto [first, last] = all ? std::pair(charges_.begin(), charges_.end()) : charges_.equal_range(business);
  std::vector<charge> found;
  std::transform(first, last, std::back_inserter(found), [](const auto& each) {
    return charge{each.second, each.first};
  });
  if (found.empty() && !all) {
    host_.record({&events::not_charged, business});
  }
  return found;
}

void outside_service::refund(charge made) {
  if (std::erase_if(charges_, [made](const auto& each) { return each.second == made.id; }) > 0) {
    host_.changed();
    host_.record({.kind = &events::refunded, .message = made.business, .other = made.business});
  }
}

void outside_service::compensate(const message& cause, std::optional<idempotency_key> key) {
  const bool has_had_key = key && reserved_.contains(*key);
  const auto standing = charges_.find(cause.business);
  if (standing == charges_.end() && !compensated_.contains(cause.business)) {
    host_.record({&events::nothing_to_undo, cause.id});
  } else if (!knows(key, cause.id)) {
    if (standing != charges_.end()) {
      charges_.erase(standing);
    }
    compensated_.insert(cause.business);
    host_.changed();
    host_.record({.kind = has_had_key ? &events::refunded_anew : &events::refunded,
                  .message = cause.id,
                  .other = cause.business});
  }
}

std::string outside_service::evidence(message_id business) const {
  const std::size_t undone = compensated_.count(business);
  return fmt::format("outside actions: {}{}", charges_.count(business),
                     undone > 0 ? fmt::format(" left, after {} undone", undone) : "");
}

}  // namespace outboxlab::model::outbox
