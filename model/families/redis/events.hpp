#pragma once

#include "model/families/transaction/events.hpp"

/// The counter is a transaction's first part, and the stream its second.
namespace outboxlab::model::redis::events {

using namespace transaction::facts;

// The facts that claims read.

inline constexpr event_kind counted{
    .name = "counted", .wording = "sets counter {key} to {value} for {message}", .variant_of = &applied};
inline constexpr event_kind appended{
    .name = "appended", .wording = "appends {message} to stream {key}", .variant_of = &applied};
inline constexpr event_kind succeeded{
    .name = "succeeded", .wording = "reports {message} done", .variant_of = &committed};
inline constexpr event_kind failed{
    .name = "failed", .wording = "reports that {message} was not done", .variant_of = &rolled_back};

// The rest is for stories.

inline constexpr event_kind read{"read", "reads {value} from counter {key} for {message}"};
inline constexpr event_kind conflict{"conflict", "runs nothing of {message}: the watched counter has changed"};
inline constexpr event_kind cross_slot{"cross-slot", "answers CROSSSLOT to {message}"};
inline constexpr event_kind moved{"moved", "answers MOVED to {message}"};
inline constexpr event_kind ask{"ask", "answers ASK to {message}"};
inline constexpr event_kind try_again{"try-again", "answers TRYAGAIN to {message}"};
inline constexpr event_kind exec_abort{"exec-abort", "answers EXECABORT to {message}"};
inline constexpr event_kind unanswered{"unanswered", "gets no answer to an EXEC of {message}"};
inline constexpr event_kind retried{"retried", "starts {message} again"};
inline constexpr event_kind gave_up{"gave-up", "reports an error for {message}, some of which may have run", notable,
                                    true};
inline constexpr event_kind took_slot{"took-slot", "now serves the slot of counter {key}"};

}  // namespace outboxlab::model::redis::events
