#pragma once

#include "model/families/transaction/blueprint.hpp"

/// The TCC protocol: Try, Confirm, Cancel.
namespace outboxlab::model::tcc {

struct design : transaction::common_design {
  std::size_t participants = 3;
  std::size_t stock = 4;
  bool barrier = true;
  /// Whether Try also changes something that its local transaction cannot roll back.
  bool outside_effect = false;
};

namespace points {
inline const sim::point after_try{"coordinator.after-try", "just after a Try of {message}", "tcc"};
inline const sim::point after_decision{"coordinator.after-decision",
                                       "having logged the outcome of {message}, and told nobody", "tcc"};
}  // namespace points

namespace operations {
using enum sim::operation::transport;
inline const sim::operation attempt{"try", "Try of {message}", datagram, "tcc"};
inline const sim::operation confirm{"confirm", "Confirm of {message}", datagram, "tcc"};
inline const sim::operation cancel{"cancel", "Cancel of {message}", datagram, "tcc"};
}  // namespace operations

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, const design& config);

}  // namespace outboxlab::model::tcc
