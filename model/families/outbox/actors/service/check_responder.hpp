#pragma once

#include "model/broker/half_ports.hpp"
#include "model/families/outbox/ports/outbox.hpp"
#include "model/workload/request_queue.hpp"

namespace outboxlab::model::outbox {

/// Answers the broker's check-backs from the database, for the transactions of any producer in the group.
awaitable<void> answer_checks(sim::host& host, request_source<half_message>& checks, service_connection& database,
                              half_producer& broker, check_style style);

}  // namespace outboxlab::model::outbox
