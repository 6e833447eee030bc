#pragma once

#include "model/families/outbox/actors/write_path.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::model::outbox {

/// Runs business transactions, one at a time. One that fails is not tried again: its client hears of the error.
class service {
 public:
  service(const service_ports& ports, request_source<order>& orders, const service_setup& setup)
      : host_(ports.host), database_(ports.database), orders_(orders), announcer_(make_announcer(ports, setup)) {}

  awaitable<void> run();

 private:
  sim::host& host_;
  service_connection& database_;
  request_source<order>& orders_;
  std::unique_ptr<announcer> announcer_;
};

}  // namespace outboxlab::model::outbox
