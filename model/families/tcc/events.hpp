#pragma once

#include "model/families/transaction/events.hpp"

namespace outboxlab::model::tcc::events {

using namespace transaction::facts;

// The facts that claims read.

inline constexpr event_kind reserved{
    .name = "reserved", .wording = "runs Try: reserves a unit of {key} for {message}", .variant_of = &prepared};
inline constexpr event_kind confirmed{
    .name = "confirmed", .wording = "runs Confirm: sells a unit of {key} for {message}", .variant_of = &applied};
inline constexpr event_kind released{
    .name = "released", .wording = "runs Cancel: puts a unit of {key} back for {message}", .variant_of = &discarded};
inline constexpr event_kind barred{
    .name = "barred", .wording = "finds no Try of {message} in its barrier, so skips Cancel", .variant_of = &discarded};
inline constexpr event_kind acted_outside{"acted-outside", "acts outside its database for {message}"};
inline constexpr event_kind undid_outside{"undid-outside", "undoes its outside action for {message}"};

// The rest is for stories.

inline constexpr event_kind try_failed{"try-failed", "fails its Try of {message}, and rolls it back"};
inline constexpr event_kind skipped{"skipped", "is stopped by its barrier from a late or repeated call for {message}"};
inline constexpr event_kind unanswered{"unanswered", "gets no answer about {message} from {node}"};

}  // namespace outboxlab::model::tcc::events
