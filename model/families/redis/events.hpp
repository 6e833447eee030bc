#pragma once

#include "model/families/transaction/events.hpp"

/// The events of Redis transactions. The counter is a transaction's first part, and the stream is its second.
namespace outboxlab::model::redis::events {

using namespace transaction::facts;

// The facts that claims read.

inline constexpr auto counted =
    built_in({.name = "counted", .wording = "sets counter {key} to {value} for {message}", .variant_of = &applied});
inline constexpr auto appended =
    built_in({.name = "appended", .wording = "appends {message} to stream {key}", .variant_of = &applied});
inline constexpr auto succeeded =
    built_in({.name = "succeeded", .wording = "reports {message} done", .variant_of = &committed});
inline constexpr auto failed =
    built_in({.name = "failed", .wording = "reports that {message} was not done", .variant_of = &rolled_back});

// The remaining events are only for stories.

inline constexpr auto read = built_in({"read", "reads {value} from counter {key} for {message}"});
inline constexpr auto conflict = built_in({"conflict", "runs nothing of {message}: the watched counter has changed"});
inline constexpr auto cross_slot = built_in({"cross-slot", "answers CROSSSLOT to {message}"});
inline constexpr auto moved = built_in({"moved", "answers MOVED to {message}"});
inline constexpr auto ask = built_in({"ask", "answers ASK to {message}"});
inline constexpr auto try_again = built_in({"try-again", "answers TRYAGAIN to {message}"});
inline constexpr auto exec_abort = built_in({"exec-abort", "answers EXECABORT to {message}"});
inline constexpr auto unanswered = built_in({"unanswered", "gets no answer to an EXEC of {message}"});
inline constexpr auto retried = built_in({"retried", "starts {message} again"});
inline constexpr auto gave_up =
    built_in({"gave-up", "reports an error for {message}, some of which may have run", notable, true});
inline constexpr auto took_slot = built_in({"took-slot", "now serves the slot of counter {key}"});

}  // namespace outboxlab::model::redis::events
