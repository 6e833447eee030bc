#include "model/families/outbox/actors/service/write_path.hpp"

#include "model/families/outbox/actors/relay/publisher.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"

namespace outboxlab::model::outbox {
namespace {

const publisher_config one_attempt{.retry = {.max_attempts = 1}};
const publisher_config three_attempts{.retry = {.max_attempts = 3}};

/// The messages of the current transaction, and the statements that write them.
class message_writer : public write_path {
 public:
  message_writer(const service_ports& ports, const publisher_config& publishing)
      : ports_(ports), publisher_(make_confirming_publisher(ports.host, ports.broker, publishing)) {}

 protected:
  void draft(const business_request& work) {
    rows_.assign(work.messages, {});
    for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
      rows_[offset].payload = work.message_at(offset);
    }
  }

  awaitable<bool> change_key(const business_request& work) {
    database().begin();
    const result<std::uint32_t> version = co_await ports_.database.change_key(work);
    for (std::uint32_t offset = 0; version && offset < work.messages; ++offset) {
      if (rows_[offset].id == row_id::none) {
        rows_[offset].payload.version = *version + offset;
      }
    }
    co_return version.has_value();
  }

  awaitable<bool> insert_rows(const business_request& work) {
    if (work.kind == request_kind::forget) {
      ports_.host.record({&events::forgot, work.id});
      co_return true;
    }
    database().begin();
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

class through_outbox : public message_writer {
 public:
  through_outbox(const service_ports& ports, lock_timing lock)
      : message_writer(ports, one_attempt), key_first_(lock == lock_timing::before_outbox) {}

  awaitable<bool> write(const business_request& work) final {
    draft(work);
    bool written = co_await one_write(work, key_first_);
    if (written) {
      co_await host().pass(points::service_between_writes, work.id);
      written = co_await one_write(work, !key_first_);
    }
    co_return written;
  }

 private:
  awaitable<bool> one_write(const business_request& work, bool of_key) {
    return of_key ? change_key(work) : insert_rows(work);
  }

  bool key_first_;
};

/// Also publishes from memory straight after the commit. The relay publishes whatever fails here.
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

class commit_then_publish final : public message_writer {
 public:
  explicit commit_then_publish(const service_ports& ports) : message_writer(ports, three_attempts) {}

  awaitable<bool> write(const business_request& work) override {
    draft(work);
    return change_key(work);
  }

  awaitable<void> after_commit() override { co_await publish_rows(); }
};

/// The try/catch design: publish inside the transaction, and roll back if that fails.
class publish_then_commit final : public message_writer {
 public:
  explicit publish_then_commit(const service_ports& ports) : message_writer(ports, one_attempt) {}

  awaitable<bool> write(const business_request& work) override {
    draft(work);
    const bool changed = co_await change_key(work);
    if (!changed) {
      co_return false;
    }
    const settlement outcome = co_await publish_rows();
    const bool published = outcome.parked.empty();
    co_return published;
  }
};

/// Stores half messages, runs the transaction, and sends the verdict. If the result of the commit is unknown, the
/// service sends no verdict, and the broker checks back.
class with_half_messages final : public message_writer {
 public:
  explicit with_half_messages(const service_ports& ports)
      : message_writer(ports, one_attempt), broker_(*ports.halves) {}

  awaitable<bool> write(const business_request& work) override {
    draft(work);
    const bool stored = co_await store_halves(work);
    if (!stored) {
      co_return false;
    }
    co_await host().pass(points::service_after_half, work.id);
    const bool changed = co_await change_key(work);
    if (!changed) {
      co_return false;
    }
    const result<half_verdict> marker = co_await database().write_marker(work.id);
    if (marker && *marker == half_verdict::rollback) {
      host().record({&events::fenced_out, work.id});
    }
    co_return marker&&* marker == half_verdict::commit;
  }

  awaitable<void> after_commit() override {
    send(half_verdict::commit);
    co_return;
  }

  void after_rollback() override { send(half_verdict::rollback); }

 private:
  awaitable<bool> store_halves(const business_request& work) {
    halves_.clear();
    for (std::uint32_t offset = 0; offset < work.messages; ++offset) {
      // The key's version is not known yet, so the message's own id stands in for it.
      half_message half{work.message_at(offset), work.id};
      half.payload.version = static_cast<std::uint32_t>(half.payload.id);
      // The three attempts share one time budget. A timeout uses up that budget, so no attempt follows a timeout.
      result<half_message> stored = failure::error;
      for (int attempt = 0; attempt < 3 && !stored && stored.error() != failure::timeout; ++attempt) {
        stored = co_await broker_.send(half);
      }
      if (!stored) {
        host().record({&events::gave_up, half.payload.id});
        co_return false;
      }
      halves_.push_back(*stored);
    }
    co_return true;
  }

  void send(half_verdict verdict) {
    std::ranges::for_each(halves_, [&](const half_message& each) { broker_.end(each, verdict); });
  }

  half_producer& broker_;
  std::vector<half_message> halves_;
};

}  // namespace

std::unique_ptr<write_path> make_write_path(const service_ports& ports, const service_config& config) {
  switch (config.write) {
    case write_style::commit_then_publish:
      return std::make_unique<commit_then_publish>(ports);
    case write_style::publish_then_commit:
      return std::make_unique<publish_then_commit>(ports);
    case write_style::half_message:
      return std::make_unique<with_half_messages>(ports);
    default:
      return config.fast_path ? std::make_unique<with_fast_path>(ports, config.lock_key)
                              : std::make_unique<through_outbox>(ports, config.lock_key);
  }
}

}  // namespace outboxlab::model::outbox
