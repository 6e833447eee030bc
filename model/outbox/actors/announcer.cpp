#include "model/outbox/actors/announcer.hpp"

#include "model/outbox/actors/publisher.hpp"
#include "model/outbox/events.hpp"
#include "model/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

const publisher_setup one_attempt{.retry = {.max_attempts = 1}};
const publisher_setup three_attempts{.retry = {.max_attempts = 3}};

/// The messages of the transaction in hand, and the statements that write them.
class order_writer : public announcer {
 public:
  order_writer(const service_ports& ports, const publisher_setup& publishing)
      : ports_(ports), publisher_(make_confirming_publisher(ports.host, ports.broker, publishing)) {}

 protected:
  void draft(const order& work) {
    rows_.assign(work.messages, {});
    for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
      rows_[offset].payload = work.message_at(offset);
    }
  }

  awaitable<bool> change_key(const order& work) {
    const result<std::uint32_t> version = co_await ports_.database.change_key(work);
    for (std::uint32_t offset = 0; version && offset < work.messages; ++offset) {
      if (rows_[offset].id == row_id::none) {
        rows_[offset].payload.version = *version + offset;
      }
    }
    co_return version.has_value();
  }

  awaitable<bool> insert_rows(const order& work) {
    if (work.kind == order_kind::forget) {
      ports_.host.record({&events::forgot, work.id});
      co_return true;
    }
    for (outbox_row& row : rows_) {
      const result<outbox_row> inserted = co_await ports_.database.insert(row.payload);
      if (!inserted) {
        co_return false;
      }
      row = *inserted;
    }
    co_return true;
  }

  awaitable<settlement> publish_rows() { return publisher_->publish(rows_); }

  [[nodiscard]] const outbox_row& first_row() const { return rows_.front(); }
  [[nodiscard]] sim::host& host() const { return ports_.host; }
  [[nodiscard]] service_connection& database() const { return ports_.database; }

 private:
  service_ports ports_;
  std::unique_ptr<publisher> publisher_;
  std::vector<outbox_row> rows_;
};

class through_outbox : public order_writer {
 public:
  through_outbox(const service_ports& ports, lock_timing lock)
      : order_writer(ports, one_attempt),
        first_(lock == lock_timing::before_outbox ? &through_outbox::change_key : &through_outbox::insert_rows),
        second_(lock == lock_timing::before_outbox ? &through_outbox::insert_rows : &through_outbox::change_key) {}

  awaitable<bool> write(const order& work) final {
    draft(work);
    bool written = co_await (this->*first_)(work);
    if (written) {
      co_await host().pass(points::service_between_writes, work.id);
      written = co_await (this->*second_)(work);
    }
    co_return written;
  }

 private:
  using step = awaitable<bool> (order_writer::*)(const order&);
  step first_;
  step second_;
};

/// Publishes from memory at once, and leaves to the relay what fails.
class with_fast_path final : public through_outbox {
 public:
  using through_outbox::through_outbox;

  awaitable<void> after_commit() override {
    if (first_row().id == row_id::none) {
      co_return;
    }
    settlement outcome = co_await publish_rows();
    if (!outcome.sent.empty()) {
      co_await database().mark_sent(std::move(outcome.sent), first_row().payload.id);
    }
  }
};

class commit_then_publish final : public order_writer {
 public:
  explicit commit_then_publish(const service_ports& ports) : order_writer(ports, three_attempts) {}

  awaitable<bool> write(const order& work) override {
    draft(work);
    return change_key(work);
  }

  awaitable<void> after_commit() override { co_await publish_rows(); }
};

/// The try/catch design: publish inside the transaction, and roll back if that fails.
class publish_then_commit final : public order_writer {
 public:
  explicit publish_then_commit(const service_ports& ports) : order_writer(ports, one_attempt) {}

  awaitable<bool> write(const order& work) override {
    draft(work);
    const bool changed = co_await change_key(work);
    if (!changed) {
      co_return false;
    }
    const settlement outcome = co_await publish_rows();
    co_return outcome.parked.empty();
  }
};

}  // namespace

std::unique_ptr<announcer> make_announcer(const service_ports& ports, const service_setup& setup) {
  switch (setup.write) {
    case write_style::commit_then_publish:
      return std::make_unique<commit_then_publish>(ports);
    case write_style::publish_then_commit:
      return std::make_unique<publish_then_commit>(ports);
    default:
      return setup.fast_path ? std::make_unique<with_fast_path>(ports, setup.lock_key)
                             : std::make_unique<through_outbox>(ports, setup.lock_key);
  }
}

}  // namespace outboxlab::model::outbox
