// Back ends that judge a run as if some of its messages had never been sent.
#pragma once

#include "sim/core/backend.hpp"
#include "sim/run/model.hpp"

namespace outboxlab::scenarios {

/// Wraps a back end so that it ignores violations that affect only the messages of one kind of request.
std::shared_ptr<const sim::backend> excusing(std::uint8_t request_kind, std::shared_ptr<const sim::backend> inner,
                                             std::shared_ptr<const sim::model> judged_by);

/// Wraps a back end so that it judges each claim twice. The second verdicts come after all the first ones, and ignore
/// the messages that were dead-lettered or parked.
std::shared_ptr<const sim::backend> also_excusing_set_aside(std::shared_ptr<const sim::backend> inner,
                                                            std::shared_ptr<const sim::model> judged_by);

}  // namespace outboxlab::scenarios
