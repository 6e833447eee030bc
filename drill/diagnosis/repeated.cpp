// The mistakes by which a message has an effect twice.

#include <boost/algorithm/string/predicate.hpp>

#include "drill/diagnosis/hop.hpp"

namespace outboxlab::drill {
namespace {

using act = step::act;

bool has_any(const step& made, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&made](const char* each) { return boost::icontains(made.made.name, each); });
}

/// Whether a statement looks like a check for a second copy.
bool is_guard(const step& made) {
  return has_any(made, {"do nothing", "ignore", "exists", "except", "inbox", "processed", "idempoten", "dedup"});
}

/// The committed runs of a statement that have each added something. A statement that only sets a value has none.
step_list additions_by(const hop& part, const step& usual) {
  const bool overwrites = has_any(usual, {"do update", "duplicate key"}) || !has_any(usual, {"insert "});
  step_list found = usual.is == act::write && (has_any(usual, {" + ", " - "}) || !overwrites) ? part.successes_of(usual)
                                                                                              : step_list();
  std::erase_if(found, [](const step* each) { return each->made.has_changed_nothing; });
  return found;
}

/// Decides why one program has committed one write twice.
class repeated_write {
 public:
  repeated_write(const hop& part, const step& usual) : hop_(part), usual_(usual), copies_(additions_by(part, usual)) {}

  [[nodiscard]] maybe_diagnosis diagnose() const {
    for (const auto rule :
         {&repeated_write::in_one_transaction, &repeated_write::after_rollback, &repeated_write::with_new_id,
          &repeated_write::by_retried_request, &repeated_write::by_second_copy}) {
      if (maybe_diagnosis found = (this->*rule)()) {
        return found;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] const step& first() const { return *copies_.front(); }
  [[nodiscard]] const step& last() const { return *copies_.back(); }

  [[nodiscard]] step_list own_steps(const trace& all, act kind) const {
    return steps_where(all, [&](const step& each) {
      return each.program == hop_.program && each.is == kind && each.server == usual_.server;
    });
  }

  [[nodiscard]] maybe_diagnosis in_one_transaction() const {
    if (first().done_at != last().done_at || hop_.trouble_between(first().at, last().at) == nullptr) {
      return std::nullopt;
    }
    return blame("retried-without-rollback", usual_,
                 fmt::format("starts over after an error that has left its transaction open, and so commits {} twice",
                             quoted(usual_)),
                 "roll back before the retry");
  }

  [[nodiscard]] maybe_diagnosis after_rollback() const {
    const auto is_outside = [this](const step* each) {
      return each->done_at == each->at &&
             std::ranges::any_of(own_steps(hop_.now, act::rollback), [each](const step* rollback) {
               return rollback->node == each->node && rollback->at < each->at;
             });
    };
    if (usual_.done_at == usual_.at || std::ranges::none_of(copies_, is_outside)) {
      return std::nullopt;
    }
    return blame(
        "write-after-rollback", usual_,
        fmt::format("sends {} after its transaction has been rolled back, so it commits on its own", quoted(usual_)),
        "stop the handler, or close its connection, before the rollback");
  }

  /// Two publishes of the message differ in a value, and this program has stored the new value.
  [[nodiscard]] maybe_diagnosis with_new_id() const {
    const step_list publishes = steps_where(hop_.now, [this](const step& each) {
      return each.is == act::publish && hop_.take != nullptr && each.server == hop_.take->server &&
             each.program != hop_.program;
    });
    for (const step* later : publishes) {
      const step& earlier = **std::ranges::find(publishes, later->program, &step::program);
      for (const std::string& value : earlier.made.values.empty() ? id_list() : later->made.values) {
        const auto has_value = [&value](const step* each) { return std::ranges::count(each->made.values, value) > 0; };
        if (!has_value(&earlier) && std::ranges::any_of(own_steps(hop_.now, act::write), [&](const step* each) {
              return is_guard(*each) && has_value(each);
            })) {
          return blame("id-differs", *later,
                       fmt::format("gives each copy of the message a new id, so {} cannot tell that it has seen it",
                                   hop_.program),
                       "make the id once, store it in the outbox row, and publish that id every time");
        }
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] maybe_diagnosis by_retried_request() const {
    const step_list requests = steps_where(hop_.now, [this](const step& each) {
      return each.is == act::request && each.server == hop_.program && each.at < last().at &&
             !each.made.was_made_to_fail;
    });
    if (hop_.take != nullptr || requests.empty() || requests.back()->made.has_idempotency_key ||
        std::ranges::count(requests, requests.back()->made.name, [](const step* each) { return each->made.name; }) <
            2) {
      return std::nullopt;
    }
    return blame("retry-without-key", *requests.back(),
                 fmt::format("sends {} again with no Idempotency-Key header, and {} acts on both",
                             quoted(*requests.back()), hop_.program),
                 fmt::format("send an Idempotency-Key that is the same in every try, such as the order's id; {} must "
                             "store it with the effect",
                             hop_.program));
  }

  [[nodiscard]] maybe_diagnosis by_second_copy() const {
    if (hop_.takes.size() < 2) {
      return std::nullopt;
    }
    const step_list reads = own_steps(hop_.now, act::read);
    const auto is_check = [this](const step* each) {
      return each->made.kind == call_kind::read && each->at < first().done_at;
    };
    const auto check = std::ranges::find_if(reads, is_check);
    const bool is_checked_twice = check != reads.end() && std::ranges::count_if(hop_.tries_of(**check), is_check) > 1;
    if (is_checked_twice && hop_.takes[1]->at < first().done_at) {
      return blame(
          "check-then-insert", **check,
          "looks whether it has seen the message, and writes later; two copies can both pass that check",
          "first insert the message's id into a table with a unique key, and do the work only if that has added a row");
    }
    step_list guards = hop_.usual_steps;
    std::erase_if(guards, [this](const step* each) {
      return each == hop_.take || each == hop_.settle || each->is == act::commit || !is_guard(*each);
    });
    if (guards.empty()) {
      return blame("not-idempotent", usual_, fmt::format("commits {} each time that the message comes", quoted(usual_)),
                   "in the same transaction, insert the message's id into a table with a unique key, and skip the work "
                   "if it is there");
    }
    if (guards.back()->is == act::write && guards.back()->at > usual_.done_at) {
      return blame(
          "two-transactions", *guards.back(),
          fmt::format("commits {}, and only then sends {}; after a failure between the two, it repeats the first",
                      quoted(usual_), quoted(*guards.back())),
          "make both writes in one transaction, with one commit at its end");
    }
    return std::nullopt;
  }

  const hop& hop_;
  const step& usual_;
  step_list copies_;
};

/// The lab's outside API acts once for each idempotency key.
maybe_diagnosis repeated_outside(const step& usual) {
  const bool has_key = usual.made.has_idempotency_key;
  return blame(has_key ? "id-differs" : "retry-without-key", usual,
               fmt::format("calls the outside API again with {} Idempotency-Key header", has_key ? "another" : "no"),
               "send an Idempotency-Key that is the same in every try, such as the message's id");
}

}  // namespace

maybe_diagnosis why_repeated(const trace& now, const trace& usual, repetition_of what) {
  for (const hop& part : hops_of(now, usual)) {
    for (const step* each : part.work) {
      const std::size_t times = part.usual_times(*each);
      if (what == repetition_of::outside_call) {
        if (each->speaks != nullptr && each->speaks->role == server_role::external &&
            part.tries_of(*each).size() > times) {
          return repeated_outside(*each);
        }
      } else if (additions_by(part, *each).size() > times) {
        return repeated_write(part, *each).diagnose();
      }
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
