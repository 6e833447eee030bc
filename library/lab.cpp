#include "outboxlab/lab.hpp"

#include <filesystem>
#include <future>
#include <iostream>
#include <list>

#include "library/extension.hpp"
#include "model/families/outbox/family.hpp"
#include "reports/stories.hpp"
#include "reports/text.hpp"
#include "scenarios/analysis/check.hpp"
#include "scenarios/analysis/saving.hpp"
#include "scenarios/file/families.hpp"
#include "sim/run/idle_check.hpp"

namespace outboxlab {

struct lab::parts {
  std::string scenario;
  std::optional<model::family> own_family = {};
  std::vector<std::string> overrides = {};
  std::string folder = "outboxlab-out";
  model::outbox::own_actors actors = {};
  scenarios::extension added = {};
};

struct lab::loaded {
  explicit loaded(std::shared_ptr<const parts> given) : from(std::move(given)) {
    std::vector<const model::family*> known;
    for (const model::family* each : from->own_family ? std::vector{&*from->own_family} : scenarios::families()) {
      known.push_back(&families.emplace_back(extended(with_own_actors(*each), from->added, runs_begun)));
    }
    subject = load(from->scenario.empty() ? scenarios::source{"protocol", "", from->overrides}
                                          : scenarios::find_source(from->scenario, from->overrides),
                   known);
    require_sense();
  }

  [[nodiscard]] model::family with_own_actors(model::family base) const {
    if (model::outbox::is_outbox(base)) {
      base.build = [actors = from->actors](const model::design_source& given) {
        return model::outbox::model_of({given.settings, given.system}, actors);
      };
    }
    return base;
  }

  /// Rejects two mistakes that would pass without testing anything: a user's actor that the scenario never runs, and a
  /// protocol with no claim.
  void require_sense() const {
    if (subject.system->has_rules() && (from->actors.relay || from->actors.consumer)) {
      throw misuse("the scenario " + subject.from.name + " is a system; your own actors can take part in a single hop");
    }
    const bool unused_relay = from->actors.relay && !subject.model->node_named("relay-1");
    if (unused_relay || (from->actors.consumer && !model::outbox::is_outbox(*subject.family))) {
      throw misuse("the scenario " + subject.from.name + " has no " + (unused_relay ? "relay" : "consumer") +
                   " for yours to replace");
    }
    if (from->actors.relay && std::get<bool>(subject.values.at("broker.transactions"))) {
      throw misuse("the scenario " + subject.from.name + " sets broker.transactions, which your own relay cannot use");
    }
    if (subject.family->claims.empty()) {
      throw misuse("a protocol needs a claim; add one with with_claim");
    }
  }

  /// Runs `work`, and aborts the process if one run takes too long. Nothing else can stop an actor that never awaits.
  template <class Work>
  auto watched(Work work) const {
    constexpr std::chrono::seconds limit{20};
    auto outcome = std::async(std::launch::async, work);
    for (std::uint64_t seen = runs_begun; outcome.wait_for(limit) != std::future_status::ready; seen = runs_begun) {
      if (seen == runs_begun) {
        std::cerr << "outboxlab: one run has gone on for 20 s; an actor is in a loop that never waits, or blocks its "
                     "thread\n";
        std::abort();
      }
    }
    return outcome.get();
  }

  void require_honest_idling(const plan& planned) const {
    if (const auto difference = what_skipping_changes(*subject.model, planned)) {
      throw misuse(*difference +
                   ". A loop that waits with host.idle must do the same in every turn until something changes; if it "
                   "counts its turns or reads the time, wait with host.sleep, or call host.changed or host.changes_at");
    }
  }

  /// Throws `misuse` unless the simulator's assumptions about actors hold for this plan.
  void require_sound(const plan& planned) const {
    const sim::outcome first = sim::run(*subject.model, planned);
    const sim::outcome second = sim::run(*subject.model, planned);
    if (first.tasks_run != second.tasks_run || hash_of(first.events) != hash_of(second.events)) {
      throw misuse(std::string(sim::unrepeatable));
    }
    require_honest_idling(planned);
  }

  [[nodiscard]] findings findings_of(scenarios::report summary, bool save) const {
    for (const scenarios::claim_report& claim : summary.claims) {
      std::ranges::for_each(claim.counterexamples, [this](const auto& each) { require_honest_idling(each.planned); });
    }
    if (save) {
      // Many labs may share a name and a folder, so the other files there are not moved to "stale".
      files::findings_folder folder(from->folder, subject.from.name, subject.family->claims);
      save_replays(summary, subject, folder);
    }
    summary.replay_command = "give this file to a lab with the same parts: ";
    findings found{.passed = summary.overall() == scenarios::standing::as_expected,
                   .claims = {},
                   .text = reports::heading(subject.from.name, subject.title) + reports::verdict_table(summary) +
                           reports::deciding_stories(summary, subject.names) + reports::breaking_conditions(summary) +
                           reports::closing_text(summary),
                   .history_hash = summary.history_hash};
    for (const scenarios::claim_report& each : summary.claims) {
      found.claims[std::string(each.claim.name)] = {each.verdict,
                                                    each.replay_files.empty() ? "" : each.replay_files.front()};
    }
    return found;
  }

  std::shared_ptr<const parts> from;
  mutable std::atomic<std::uint64_t> runs_begun = 0;
  std::list<model::family> families;
  scenarios::scenario subject;
};

lab::lab(std::string scenario) : parts_(std::make_shared<parts>(parts{std::move(scenario)})) {}

lab::lab(const protocol& own, std::string replay_file)
    : parts_(std::make_shared<parts>(parts{std::move(replay_file), scenarios::family_of(own)})) {}

lab::parts& lab::edit() {
  const auto copy = std::make_shared<parts>(*parts_);
  parts_ = copy;
  loaded_.reset();
  return *copy;
}

const lab::loaded& lab::ready() const {
  if (!loaded_) {
    loaded_ = std::make_shared<loaded>(parts_);
  }
  return *loaded_;
}

lab& lab::set(std::string setting) {
  edit().overrides.push_back(std::move(setting));
  return *this;
}

lab& lab::save_under(std::string folder) {
  edit().folder = std::move(folder);
  return *this;
}

lab& lab::with_relay(std::function<awaitable<void>(relay_context)> relay) {
  edit().actors.relay = std::move(relay);
  return *this;
}

lab& lab::with_consumer(std::function<awaitable<void>(consumer_context)> consumer) {
  edit().actors.consumer = std::move(consumer);
  return *this;
}

lab& lab::with_point(const point& step) {
  edit().added.steps.push_back(&step);
  return *this;
}

lab& lab::with_claim(std::string name, std::function<std::optional<breach>(const history&)> check) {
  edit().added.claims.push_back({std::move(name), std::move(check)});
  return *this;
}

findings lab::check(const check_options& options) const {
  const loaded& loaded_lab = ready();
  return loaded_lab.watched([&] {
    constexpr std::uint64_t trial_plans = 100;
    for (std::uint64_t seed = 0; seed < trial_plans; ++seed) {
      loaded_lab.require_sound(draw_plan(loaded_lab.subject.experiment, seed));
    }
    const scenarios::check_options asked{
        .runs = options.runs, .seed = options.seed, .exhaustive = options.exhaustive, .search = {.jobs = options.jobs}};
    return loaded_lab.findings_of(scenarios::check(loaded_lab.subject, asked), true);
  });
}

findings lab::replay() const {
  const loaded& loaded_lab = ready();
  return loaded_lab.watched([&] {
    loaded_lab.require_sound(loaded_lab.subject.one_plan());
    return loaded_lab.findings_of(scenarios::replay(loaded_lab.subject).summary, false);
  });
}

plan lab::draw(std::uint64_t seed) const {
  const loaded& loaded_lab = ready();
  return loaded_lab.watched([&] { return draw_plan(loaded_lab.subject.experiment, seed); });
}

std::vector<plan> lab::simpler(const plan& planned) const { return smaller_plans(ready().subject.experiment, planned); }

findings lab::run(const plan& planned) const {
  const loaded& loaded_lab = ready();
  return loaded_lab.watched([&] {
    loaded_lab.require_sound(planned);
    scenarios::report summary = blank_report(loaded_lab.subject);
    // An expected violation need not appear in every plan, so only "holds" is required here.
    for (scenarios::claim_report& each : summary.claims) {
      each.expected = each.expected == verdict::holds ? each.expected : std::nullopt;
    }
    const sim::outcome ran = sim::run(*loaded_lab.subject.model, planned, {.wanted = sim::run_detail::evidence});
    judge_one_run(summary, planned, ran);
    summary.history_hash = hash_of(ran.events);
    const bool failed = summary.overall() != scenarios::standing::as_expected;
    return loaded_lab.findings_of(std::move(summary), failed);
  });
}

std::ostream& operator<<(std::ostream& out, const findings& found) { return out << found.text; }

}  // namespace outboxlab
