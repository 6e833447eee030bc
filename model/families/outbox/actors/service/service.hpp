#pragma once

#include "model/families/outbox/actors/drain.hpp"
#include "model/families/outbox/actors/service/write_path.hpp"
#include "model/families/outbox/design.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::model::outbox {

/// Runs business transactions, one at a time. A failed one is not retried: its client gets the error.
class service {
 public:
  service(const service_ports& ports, request_source<business_request>& requests, std::unique_ptr<write_path> path,
          drain& work)
      : host_(ports.host), database_(ports.database), requests_(requests), write_path_(std::move(path)), drain_(work) {}

  awaitable<void> run();

 private:
  sim::host& host_;
  service_connection& database_;
  request_source<business_request>& requests_;
  std::unique_ptr<write_path> write_path_;
  drain& drain_;
};

}  // namespace outboxlab::model::outbox
