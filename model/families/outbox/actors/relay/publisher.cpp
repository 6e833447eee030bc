#include "model/families/outbox/actors/relay/publisher.hpp"

#include "model/families/outbox/events.hpp"
#include "sim/kernel/signal.hpp"

namespace outboxlab::model::outbox {
namespace {

/// Runs up to `in_flight` publishes at once. Each lane publishes one row at a time, and then takes the next free row.
class confirming_publisher final : public publisher {
 public:
  confirming_publisher(sim::host& host, producer& broker, const publisher_config& config)
      : host_(host), broker_(broker), config_(config) {}

  awaitable<settlement> publish(std::span<const outbox_row> rows) override {
    first_number_ += rows_.size();
    rows_ = rows;
    resolved_.assign(rows.size(), false);
    next_ = oldest_ = 0;
    lanes_ = std::min(config_.in_flight, rows.size());
    for (std::size_t lane = 1; lane < lanes_; ++lane) {
      host_.spawn(run_lane());
    }
    co_await run_lane();
    if (lanes_ > 0) {
      co_await lanes_done_.wait();
    }
    co_return std::exchange(outcome_, {});
  }

 private:
  awaitable<void> run_lane() {
    while (next_ < rows_.size()) {
      const std::size_t index = next_++;
      const outbox_row& row = rows_[index];
      sim::cycle retries;
      for (std::size_t attempts = row.attempts;;) {
        const sequence stamp{first_number_ + index, first_number_ + oldest_};
        const result<confirmation> answer = co_await broker_.publish(row.payload, stamp);
        if (answer && *answer == confirmation::out_of_sequence) {
          // An earlier row has failed, not this row. Retry without counting an attempt.
          co_await host_.idle(retries, reconnect_pause);
        } else if (answer && *answer == confirmation::fenced) {
          // Stop publishing. The broker will refuse the commit too, and the relay then gives up the batch.
          next_ = rows_.size();
          break;
        } else if (resolve(row, answer.has_value(), ++attempts)) {
          break;
        } else {
          co_await config_.retry.back_off(host_, retries, attempts);
        }
      }
      resolved_[index] = true;
      while (oldest_ < rows_.size() && resolved_[oldest_]) {
        ++oldest_;
      }
      host_.changed();
    }
    if (--lanes_ == 0) {
      lanes_done_.notify();
    }
  }

  /// Notes the result of one attempt at a row. Returns false if the lane must retry the row.
  bool resolve(const outbox_row& row, bool confirmed, std::size_t attempts) {
    if (confirmed) {
      outcome_.sent.push_back(row.id);
      return true;
    }
    host_.record({&events::publish_failed, row.payload.id});
    if (config_.retry.exhausted(attempts)) {
      host_.record({&events::gave_up, row.payload.id});
      outcome_.parked.push_back(row.id);
      return true;
    }
    if (config_.on_failure == failure_policy::skip) {
      host_.record({&events::set_aside, row.payload.id});
      outcome_.failed.push_back({row.id, config_.retry.wait_after(attempts)});
      return true;
    }
    return false;
  }

  sim::host& host_;
  producer& broker_;
  const publisher_config& config_;
  std::uint64_t first_number_ = 0;
  std::span<const outbox_row> rows_;
  std::vector<bool> resolved_;
  std::size_t next_ = 0;
  std::size_t oldest_ = 0;
  std::size_t lanes_ = 0;
  settlement outcome_;
  sim::signal lanes_done_;
};

class unconfirmed_publisher final : public publisher {
 public:
  unconfirmed_publisher(sim::host& host, producer& broker) : host_(host), broker_(broker) {}

  awaitable<settlement> publish(std::span<const outbox_row> rows) override {
    settlement outcome;
    for (const outbox_row& row : rows) {
      host_.spawn(send(row.payload, next_number_++));
      outcome.sent.push_back(row.id);
    }
    co_return outcome;
  }

 private:
  awaitable<void> send(message payload, std::uint64_t number) {
    const sequence stamp{number, number};
    co_await broker_.publish(payload, stamp);
  }

  sim::host& host_;
  producer& broker_;
  std::uint64_t next_number_ = 0;
};

}  // namespace

std::unique_ptr<publisher> make_confirming_publisher(sim::host& host, producer& broker,
                                                     const publisher_config& config) {
  return std::make_unique<confirming_publisher>(host, broker, config);
}

std::unique_ptr<publisher> make_unconfirmed_publisher(sim::host& host, producer& broker) {
  return std::make_unique<unconfirmed_publisher>(host, broker);
}

}  // namespace outboxlab::model::outbox
