#pragma once

#include "sim/core/backend.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::scenarios {

/// Runs plans on `inner`, and takes back each violation that only the messages of one kind of request suffer.
std::shared_ptr<const sim::backend> excusing(std::uint8_t request_kind, std::shared_ptr<const sim::backend> inner,
                                             std::shared_ptr<const sim::model> judged_by);

}  // namespace outboxlab::scenarios
