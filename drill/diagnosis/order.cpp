// The mistakes by which things happen in the wrong order.

#include "drill/diagnosis/hop.hpp"

namespace outboxlab::drill {
namespace {

using act = step::act;

/// When a program has first passed a message on, by a publish or a commit.
std::size_t handed_on_at(const hop& part, const step& last_work) {
  step_list tries = part.tries_of(last_work);
  std::erase_if(tries,
                [](const step* each) { return each->has_failed || (each->is != act::publish && !each->done_at); });
  if (tries.empty()) {
    return end_of_run;
  }
  return last_work.is == act::publish ? tries.front()->at : tries.front()->done_at.value_or(end_of_run);
}

maybe_diagnosis taken_out_of_order(const hop& part) {
  if (part.take->made.is_poll) {
    return blame(
        "read-order", *part.take, "reads the rows of a key in another order than that of their commits",
        "have the writer lock the key before its first write, so that ids follow the order of commits, and read by id");
  }
  if (std::ranges::count(part.now, "reorder", &step::fault) == 0) {
    return std::nullopt;
  }
  return blame("queue-unordered", *part.take,
               fmt::format("relies on the order of a queue that {} does not keep", part.take->server),
               "use a queue that keeps the order within a key, or have the consumer check a version number");
}

}  // namespace

maybe_diagnosis why_reordered(const trace& overtaken, const trace& overtaker, const trace& usual) {
  for (const hop& first : hops_of(overtaken, usual)) {
    const hop second(first.usual_steps, overtaker, usual);
    const auto publish = std::ranges::find(first.work, act::publish, &step::is);
    if (first.work.empty() || (first.take == nullptr && publish == first.work.end())) {
      continue;
    }
    const step& last_work = publish != first.work.end() ? **publish : *first.work.back();
    if (handed_on_at(second, last_work) >= handed_on_at(first, last_work)) {
      continue;
    }
    if (first.take == nullptr) {
      return blame(
          "sent-concurrently", last_work,
          "publishes each message on its own after its commit, so a later one can overtake it",
          "let one relay publish a key's messages in the order of their ids, each after the previous one is confirmed");
    }
    if (first.takes.empty() || second.takes.empty()) {
      return std::nullopt;
    }
    const bool has_had_trouble = first.trouble_between(0, handed_on_at(second, last_work)) != nullptr;
    const bool is_same_take = (first.takes.front()->made.messages & second.takes.front()->made.messages) != 0;
    if (is_same_take ? !has_had_trouble : second.takes.front()->at < first.takes.front()->at) {
      // A fault that has held up the first take says nothing about the order in which the program reads.
      return has_had_trouble && first.take->made.is_poll ? std::nullopt : taken_out_of_order(first);
    }
    return blame("passed-over", *first.take, "finishes a later message of the key while an earlier one is unfinished",
                 "take no message of a key while an earlier one is claimed, in work or waiting for a retry");
  }
  return std::nullopt;
}

maybe_diagnosis why_phantom(const trace& now, const trace& usual) {
  for (const hop& part : hops_of(now, usual)) {
    const auto publish = std::ranges::find(part.work, act::publish, &step::is);
    if (part.take == nullptr && publish != part.work.end() && !part.tries_of(**publish).empty() &&
        std::ranges::any_of(part.work, [&](const step* each) {
          return each->is == act::write && each->done_at > (*publish)->at && part.successes_of(*each).empty();
        })) {
      return blame("published-before-commit", **publish, "publishes the message before its transaction has committed",
                   "store the message in an outbox table in the same transaction, and let a relay publish it");
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
