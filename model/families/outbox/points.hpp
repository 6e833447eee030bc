#pragma once

#include "sim/core/plan.hpp"

/// The steps of the actors at which faults can be injected, and the faults that only this family has.
namespace outboxlab::model::outbox {

namespace points {
inline const sim::point service_after_half{"service.after-half",
                                           "between the half message {message} and its transaction", "outbox"};
inline const sim::point service_between_writes{"service.between-writes", "between its two writes for {message}",
                                               "outbox"};
inline const sim::point service_before_commit{"service.before-commit", "before committing {message}", "outbox"};
inline const sim::point service_after_commit{"service.after-commit", "just after committing {message}", "outbox"};
inline const sim::point database_before_lock{
    "database.before-lock", "between giving the transaction of {message} its id and locking its key", "outbox"};
inline const sim::point relay_after_fetch{"relay.after-fetch", "before publishing {message}", "outbox"};
inline const sim::point relay_after_publish{"relay.after-publish",
                                            "between publishing {message} and recording it as sent", "outbox"};
inline const sim::point relay_after_mark{"relay.after-mark", "just after recording {message} as sent", "outbox"};
inline const sim::point consumer_after_receive{"consumer.after-receive", "before handling {message}", "outbox"};
inline const sim::point consumer_before_commit{"consumer.before-commit", "before committing the effect of {message}",
                                               "outbox"};
inline const sim::point consumer_after_commit{"consumer.after-commit", "just after applying {message}", "outbox"};
inline const sim::point janitor_after_delete{"janitor.after-delete", "just after deleting {message}", "outbox"};
}  // namespace points

namespace faults {
using enum sim::fault_kind::victim;
using sim::known_as;

inline constexpr auto resize = known_as("the topic gains a partition",
                                        {"resize", deployment, false, "GAINS A PARTITION, and keys move", "broker"});
inline constexpr auto unbind =
    known_as("the queue's binding is missing",
             {"unbind", deployment, true, "HAS NO ROUTE to any consumer for {length}", "broker"});
inline constexpr auto redrive = known_as("an operator sends old messages again",
                                         {"redrive", deployment, false, "REDRIVES all that it has retained", "broker"});
inline constexpr auto client_retry =
    known_as("a client repeats its request", {"client-retry",
                                              deployment,
                                              false,
                                              "gets the request behind {message} AGAIN from its client",
                                              {},
                                              &points::service_after_commit});
inline constexpr auto failover = known_as(
    "{} fails over", {"failover", deployment, true, "FAILS OVER: a standby takes its place in {length}", "database"});

inline constexpr auto deploy =
    known_as("a deploy replaces {}", {"deploy", deployment, true, "is the first to go in a rolling DEPLOY"});
inline constexpr auto redrive_dead_letters =
    known_as("an operator sends the dead letters again",
             {"redrive-dead-letters", deployment, true, "will REDRIVE its dead letters in {length}", "broker"});

inline constexpr auto gone = known_as("{} and its service are gone for good",
                                      {"gone", deployment, false, "is GONE FOR GOOD, with its service", "database"});

inline constexpr std::array all{&sim::faults::crash,
                                &sim::faults::pause,
                                &sim::faults::delay,
                                &sim::faults::drop,
                                &sim::faults::duplicate,
                                &sim::faults::error,
                                &sim::faults::netsplit,
                                &sim::faults::clock_skew,
                                &resize,
                                &unbind,
                                &redrive,
                                &client_retry,
                                &failover,
                                &deploy,
                                &redrive_dead_letters,
                                &gone};
}  // namespace faults

}  // namespace outboxlab::model::outbox
