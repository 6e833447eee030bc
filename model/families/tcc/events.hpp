#pragma once

#include "model/families/transaction/events.hpp"

namespace outboxlab::model::tcc::events {

using namespace transaction::facts;

// The facts that claims read.

inline constexpr auto reserved = built_in(
    {.name = "reserved", .wording = "runs Try: reserves a unit of {key} for {message}", .variant_of = &prepared});
inline constexpr auto confirmed = built_in(
    {.name = "confirmed", .wording = "runs Confirm: sells a unit of {key} for {message}", .variant_of = &applied});
inline constexpr auto released = built_in(
    {.name = "released", .wording = "runs Cancel: puts a unit of {key} back for {message}", .variant_of = &discarded});
inline constexpr auto barred = built_in({.name = "barred",
                                         .wording = "finds no Try of {message} in its barrier, so skips Cancel",
                                         .variant_of = &discarded});
inline constexpr auto acted_outside = built_in({"acted-outside", "acts outside its database for {message}"});
inline constexpr auto undid_outside = built_in({"undid-outside", "undoes its outside action for {message}"});

// The remaining events are only for stories.

inline constexpr auto try_failed = built_in({"try-failed", "fails its Try of {message}, and rolls it back"});
inline constexpr auto skipped =
    built_in({"skipped", "is stopped by its barrier from a late or repeated call for {message}"});
inline constexpr auto unanswered = built_in({"unanswered", "gets no answer about {message} from {node}"});

}  // namespace outboxlab::model::tcc::events
