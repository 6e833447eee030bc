// The mistakes by which some of a message's work is never done.

#include <boost/algorithm/string/predicate.hpp>

#include "drill/diagnosis/hop.hpp"
#include "drill/protocols/transaction_writes.hpp"

namespace outboxlab::drill {
namespace {

using act = step::act;

constexpr std::string_view use_one_transaction = "make both writes in one transaction, with one commit at its end";

/// A write settles a message only when it commits; any other call does when it is sent.
std::size_t position_of_effect(const step& settle) {
  return settle.is == act::write ? settle.done_at.value_or(end_of_run) : settle.at;
}

/// Whether the program that usually takes a published message has taken it in this run. If no program does, the lab is
/// the consumer, and only the violation tells.
bool has_arrived(const hop& sender, const step& publish, fate known) {
  const step_list usual_takes = steps_where(sender.usual, [&publish](const step& each) {
    return each.is == act::take && each.server == publish.server && each.at > publish.at;
  });
  return usual_takes.empty() ? known != fate::lost && !sender.successes_of(publish).empty()
                             : !sender.tries_of(*usual_takes.front()).empty();
}

/// Fits if the broker of a call has been restarted. It blames the call that usually gives that broker the message.
maybe_diagnosis forgotten_by_broker(const hop& part, const step& call_to_broker) {
  const std::string& broker = call_to_broker.server;
  const step_list sent = steps_where(part.usual, [&broker](const step& each) {
    return each.server == broker && (each.is == act::publish || each.is == act::request);
  });
  if (std::ranges::none_of(part.now,
                           [&broker](const step& each) { return each.fault == "restart" && each.server == broker; })) {
    return std::nullopt;
  }
  return blame("broker-forgot", sent.empty() ? call_to_broker : *sent.front(),
               fmt::format("relies on {} to keep the message, but {} forgets it in a restart", broker, broker),
               call_to_broker.speaks->how_to.persist);
}

/// Decides why one program has left one piece of its work undone.
class missing_work {
 public:
  missing_work(const hop& part, const step& undone, fate known)
      : hop_(part), undone_(undone), fate_(known), last_take_(part.takes.empty() ? 0 : part.takes.back()->at) {}

  [[nodiscard]] maybe_diagnosis diagnose() const {
    if (undone_.is == act::publish && hop_.successes_of(undone_).size() >= hop_.usual_times(undone_)) {
      return forgotten_by_broker(hop_, undone_);
    }
    if (maybe_diagnosis found = undone_by_rollback()) {
      return found;
    }
    if (hop_.take == nullptr) {
      return hop_.trouble_between(0, end_of_run) != nullptr ? split_after_commit() : std::nullopt;
    }
    if (hop_.take->made.acknowledges) {
      return blame(
          "acked-on-delivery", *hop_.take,
          fmt::format("takes the message with no later acknowledgement, so {} has forgotten it before {} succeeds",
                      hop_.take->server, quoted(undone_)),
          "take messages in a way that needs an acknowledgement, and send that after the commit");
    }
    if (is_skipped_after_restart()) {
      return blame("skipped-after-restart", *hop_.take,
                   "gets the message again after its restart, but skips it as if it were done",
                   "store a position only when all messages at or before it are done; several can share one position");
    }
    const step_list settled = hop_.settle != nullptr ? hop_.successes_of(*hop_.settle) : step_list();
    return !settled.empty() && settled.back()->at > last_take_ ? settled_too_soon(*settled.back()) : never_settled();
  }

 private:
  /// The write has succeeded, a later error has undone it, and the program has committed the rest.
  [[nodiscard]] maybe_diagnosis undone_by_rollback() const {
    const step_list tries = hop_.tries_of(undone_);
    if (undone_.is != act::write || tries.empty() || tries.back()->has_failed) {
      return std::nullopt;
    }
    const step_list later = steps_where(hop_.now, [&](const step& each) {
      return each.node == tries.back()->node && each.at > tries.back()->at && each.server == undone_.server;
    });
    const auto failed = std::ranges::find_if(later, &step::has_failed);
    // The commit lists the write, so the program has not rolled back, and it has made a later write permanent.
    const auto commit = std::find_if(failed, later.end(), [this](const step* each) {
      return std::ranges::count(each->made.commits, undone_.made.name) > 0;
    });
    if (commit == later.end() || std::none_of(failed, commit, [&](const step* each) {
          return each->is == act::write && each->done_at == (*commit)->at;
        })) {
      return std::nullopt;
    }
    return blame("retried-after-rollback", **failed,
                 fmt::format("goes on after {} has failed, but that error has also undone {}", quoted(**failed),
                             quoted(undone_)),
                 "after an error, roll back, and retry the whole transaction");
  }

  [[nodiscard]] bool is_skipped_after_restart() const {
    const auto is_tried_again = [this](const step* each) {
      return each->is != act::acknowledge && each->is != act::read && each->at > last_take_;
    };
    const step_list own = steps_where(hop_.now, [this](const step& each) { return each.program == hop_.program; });
    const auto has_committed = [](const step* each) { return each->is == act::write && each->done_at; };
    return fate_ == fate::lost && hop_.has_ended_between(0, last_take_) &&
           hop_.trouble_between(last_take_, end_of_run) == nullptr && std::ranges::none_of(own, is_tried_again) &&
           std::ranges::none_of(own, has_committed);
  }

  /// Whether the program usually publishes, and then writes again to a table of the `earlier` writes. That is how it
  /// marks a stored event as sent.
  [[nodiscard]] bool keeps_record_of_publish(const step_list& earlier) const {
    std::set<std::string> tables;
    for (const step* each : earlier) {
      std::ranges::move(tables_written_by(each->made.name), std::inserter(tables, tables.end()));
    }
    const auto publish = std::ranges::find_if(
        hop_.work, [this](const step* each) { return each->is == act::publish && each->at >= undone_.at; });
    return std::any_of(publish, hop_.work.end(), [&tables](const step* each) {
      return std::ranges::any_of(tables_written_by(each->made.name),
                                 [&tables](const std::string& table) { return tables.contains(table); });
    });
  }

  /// An earlier write has committed on its own, and nothing does the rest.
  [[nodiscard]] maybe_diagnosis split_after_commit() const {
    step_list earlier = hop_.work;
    std::erase_if(earlier, [this](const step* each) {
      return each->is != act::write || each->done_at > undone_.at || hop_.successes_of(*each).empty();
    });
    // A program that is called twice for one message has two transactions for a good reason.
    if (earlier.empty() || std::ranges::any_of(hop_.usual, [&](const step& each) {
          return each.is == act::request && each.server == hop_.program && each.at > earlier.back()->at &&
                 each.at < undone_.at;
        })) {
      return std::nullopt;
    }
    const std::string text =
        fmt::format("commits {}, and only then sends {}; after a failure between the two, nothing sends the second",
                    quoted(*earlier.back()), quoted(undone_));
    if (hop_.take == nullptr && keeps_record_of_publish(earlier)) {
      return blame("never-resent", undone_, "stores the event, but sends it only once, just after the commit",
                   "send the stored events that are still incomplete again, at start and on a timer");
    }
    if (undone_.is == act::write) {
      return undone_.server == earlier.back()->server
                 ? maybe_diagnosis(blame("two-transactions", undone_, text, use_one_transaction))
                 : std::nullopt;
    }
    return blame(
        "dual-write", undone_, text,
        "store the call in an outbox table in the same transaction, and let a relay make it until it succeeds");
  }

  /// Whether the call that completes the work was still unanswered at a position, and for too short a time to have
  /// timed out. A run with no fault need not show that a program does not wait, as the answer may come first by chance.
  [[nodiscard]] bool has_not_waited_before(std::size_t position) const {
    const step* fault = hop_.trouble_between(last_take_, position);
    if (fault == nullptr || hop_.trouble_between(fault->at + 1, position) != nullptr) {
      return false;
    }
    const bool completes_work = undone_.is == act::write
                                    ? std::ranges::count(fault->made.commits, undone_.made.name) > 0
                                    : fault->made.name == undone_.made.name;
    const bool is_told_later = fault->fault == "error" && hop_.trouble_between(position, end_of_run) != nullptr;
    return completes_work && (fault->fault == "hold-crash" || is_told_later);
  }

  [[nodiscard]] maybe_diagnosis settled_too_soon(const step& settled) const {
    const bool is_publish = undone_.is == act::publish;
    if (is_publish && !undone_.done_at) {
      return blame(
          "marked-before-confirm", undone_,
          fmt::format("sends {}, but has asked {} for no confirmation of the publish", quoted(settled), undone_.server),
          undone_.speaks->how_to.confirm);
    }
    if (position_of_effect(*hop_.settle) < undone_.done_at || has_not_waited_before(position_of_effect(settled))) {
      return is_publish
                 ? blame("marked-before-confirm", settled,
                         fmt::format("sends {} before {} has confirmed the publish", quoted(settled), undone_.server),
                         fmt::format("publish first; {}; only then send {}", undone_.speaks->how_to.confirm,
                                     quoted(settled)))
                 : blame("acked-before-commit", settled,
                         fmt::format("sends {} before {} is committed", quoted(settled), quoted(undone_)),
                         fmt::format("commit first, and only then send {}", quoted(settled)));
    }
    const step* trouble = hop_.trouble_between(last_take_, settled.at);
    if (hop_.takes.size() > 1 && hop_.tries_of(undone_).size() < hop_.takes.size() && trouble == nullptr) {
      if (maybe_diagnosis found = split_after_commit()) {
        return found;
      }
    }
    if (trouble == nullptr || hop_.has_ended_between(last_take_, settled.at)) {
      return hop_.takes.size() > 1 ? std::nullopt : never_settled();
    }
    const std::string text =
        fmt::format("sends {} for the message although {} has failed", quoted(settled), quoted(failed_call()));
    return is_publish ? blame("ignores-refusal", undone_, text, undone_.speaks->how_to.confirm)
                      : blame("acked-after-failure", failed_work(), text, how_to_retry());
  }

  [[nodiscard]] maybe_diagnosis never_settled() const {
    if (hop_.trouble_between(fate_ == fate::set_aside ? 0 : last_take_, end_of_run) == nullptr) {
      return std::nullopt;
    }
    if (fate_ == fate::set_aside) {
      return blame(
          "gives-up", failed_work(), fmt::format("gives up on the message after {} has failed", quoted(failed_call())),
          "retry an error that may pass, with a pause and with no limit; give up only on a message that is itself bad");
    }
    if (hop_.take->made.is_poll) {
      return std::nullopt;
    }
    if (maybe_diagnosis found = forgotten_by_broker(hop_, *hop_.take)) {
      return found;
    }
    const bool has_ended = hop_.has_ended_between(last_take_, end_of_run);
    return blame(
        "never-redelivered", has_ended ? *hop_.take : failed_work(),
        has_ended ? fmt::format("ends while it handles the message, and after its restart never gets it from {} again",
                                hop_.take->server)
                  : fmt::format("goes on after {} has failed, and never gets the message again", quoted(failed_call())),
        has_ended ? hop_.take->speaks->how_to.resume : how_to_retry());
  }

  /// The first call that has failed since the last take, or else the one that is undone.
  [[nodiscard]] const step& failed_call() const {
    const step_list failed = steps_where(hop_.now, [this](const step& each) {
      return each.program == hop_.program && each.has_failed && each.at > last_take_;
    });
    return failed.empty() ? undone_ : *failed.front();
  }

  /// The call to blame: the one that has failed or, in place of a commit, the write that was undone. A write is easier
  /// to find in the source.
  [[nodiscard]] const step& failed_work() const { return failed_call().is == act::commit ? undone_ : failed_call(); }

  [[nodiscard]] std::string how_to_retry() const {
    return hop_.take->made.is_poll ? "let the error reach the code that took the job, and have that retry it; a job "
                                     "queue has a setting for its attempts"
                                   : fmt::format("do not go on after an error: {}", hop_.take->speaks->how_to.retry);
  }

  const hop& hop_;
  const step& undone_;
  fate fate_;
  std::size_t last_take_;
};

/// The program polls for rows beyond a position, and has found a later row but never this one.
maybe_diagnosis skipped_by_cursor(const hop& part, const traces& run) {
  const step_list commits =
      steps_where(part.now, [](const step& each) { return each.is == act::write && each.done_at; });
  const bool has_found_another = !commits.empty() && std::ranges::any_of(run, [&](const auto& other) {
    return !steps_where(other.second, [&](const step& each) {
              return each.program == part.program && each.is == act::take && each.at < commits.back()->done_at;
            }).empty();
  });
  if (!boost::contains(part.take->made.name, ">") || !has_found_another) {
    return std::nullopt;
  }
  return blame(
      "cursor-skips", *part.take,
      "reads only rows beyond its last position, but a row with a lower id can commit after one with a higher id",
      "mark each row as done, and read the unmarked ones, in place of keeping a position");
}

/// The program's poll has claimed the row, and after a failure no poll finds the row again, or only very late.
maybe_diagnosis left_claimed(const hop& part, fate known) {
  if (part.take == nullptr || !is_writing_poll(part.take->made) || part.takes.empty() || part.settle == nullptr ||
      known == fate::set_aside || part.trouble_between(part.takes.front()->at, end_of_run) == nullptr) {
    return std::nullopt;
  }
  const bool is_late = known == fate::late && part.takes.size() > 1;
  if (!is_late && (part.takes.size() > 1 || !part.successes_of(*part.settle).empty())) {
    return std::nullopt;
  }
  return blame("left-claimed", *part.take,
               fmt::format("claims the row, and after a failure leaves it claimed {}",
                           is_late ? "until the claim expires" : "to the end of the run"),
               fmt::format("retry {} if it fails, and let a claim expire soon, so that a poll finds the row again",
                           quoted(*part.settle)));
}

}  // namespace

maybe_diagnosis why_missing(const traces& run, sim::message_id message, const trace& usual, fate known) {
  for (hop& part : hops_of(run.at(message), usual)) {
    // A delivery that a fault has cut off still counts for the broker.
    const auto cut_off = std::ranges::find_if(part.now, [&](const step& each) {
      return part.take != nullptr && each.program == part.program && is_delivery(each.made.name) &&
             (each.made.messages & set_of(message)) != 0;
    });
    if (part.takes.empty() && cut_off != part.now.end()) {
      part.takes = {&*cut_off};
    }
    if (part.take != nullptr && part.takes.empty()) {
      return part.take->made.is_poll ? skipped_by_cursor(part, run) : forgotten_by_broker(part, *part.take);
    }
    if (maybe_diagnosis found = left_claimed(part, known)) {
      return found;
    }
    const auto undone = std::ranges::find_if(part.work, [&](const step* each) {
      return each->is == act::publish ? !has_arrived(part, *each, known) : part.successes_of(*each).empty();
    });
    if (undone != part.work.end()) {
      if (maybe_diagnosis found = missing_work(part, **undone, known).diagnose()) {
        return found;
      }
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
