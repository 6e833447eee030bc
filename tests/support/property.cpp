#include "tests/support/property.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "files/output/counts.hpp"
#include "files/output/writing.hpp"
#include "scenarios/file/script.hpp"
#include "scenarios/file/writer.hpp"
#include "sim/core/story.hpp"

namespace outboxlab::tests {
namespace {

struct silent_listener final : rc::detail::TestListener {
  void onTestCaseFinished(const rc::detail::CaseDescription& /*tried*/) override {}
  void onShrinkTried(const rc::detail::CaseDescription& /*tried*/, bool /*accepted*/) override {}
  void onTestFinished(const rc::detail::TestMetadata& /*test*/, const rc::detail::TestResult& /*result*/) override {}
};

}  // namespace

void showValue(const trial& shown, std::ostream& out) {
  out << fmt::format("{} {}: {}, {}\n{}", shown.subject->from.name, fmt::join(shown.subject->from.overrides, " "),
                     files::counted(shown.planned.messages(), "message"),
                     files::counted(shown.planned.faults.size(), "fault"), script_text(shown.planned, *shown.subject));
}

rc::Gen<trial> trials_of(const std::shared_ptr<const scenarios::scenario>& subject) {
  const auto seed = rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
  const auto drawn = rc::gen::map(seed, [subject](std::uint64_t each) {
    return trial{subject, draw_plan(subject->experiment, each)};
  });
  return rc::gen::shrink(drawn, [](const trial& larger) {
    return rc::seq::map(rc::seq::fromContainer(smaller_plans(larger.subject->experiment, larger.planned)),
                        [subject = larger.subject](sim::plan smaller) {
                          return trial{subject, std::move(smaller)};
                        });
  });
}

rc::Gen<trial> trials(const std::string& name, const rc::Gen<std::string>& overrides) {
  return rc::gen::mapcat(overrides, [name](const std::string& chosen) {
    return trials_of(std::make_shared<const scenarios::scenario>(lesson(name, chosen)));
  });
}

rc::Gen<std::string> any_of_each(const std::vector<std::vector<std::string>>& choices) {
  return rc::gen::exec([choices] {
    std::string joined;
    for (const auto& options : choices) {
      const std::string& chosen =
          options[*rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, options.size()))];
      joined += (joined.empty() || chosen.empty() ? "" : " ") + chosen;
    }
    return joined;
  });
}

property_result for_seeded(int count, const std::function<void()>& body) {
  for (const std::uint64_t seed : property_seeds()) {
    rc::detail::TestParams parameters;
    parameters.seed = seed;
    parameters.maxSuccess = count;
    silent_listener silent;
    const auto result = rc::detail::checkTestable([&] { body(); }, rc::detail::TestMetadata{}, parameters, silent);
    if (!result.template is<rc::detail::SuccessResult>()) {
      std::ostringstream message;
      rc::detail::printResultMessage(result, message);
      return {false, fmt::format("seed {}: {}", seed, message.str())};
    }
  }
  return {true, ""};
}

property_result for_all(const rc::Gen<trial>& cases, int count, const std::function<void(const trial&)>& body) {
  return for_seeded(count, [&] { body(*cases); });
}

void assert_skipping_changes_nothing(const scenarios::scenario& subject, const sim::plan& planned) {
  const sim::outcome skipping = run(*subject.model, planned);
  const sim::outcome unskipped = run(*subject.model, planned, {.idle = sim::idling::take_every_turn});
  RC_ASSERT(skipping.ended);
  RC_ASSERT(
      std::ranges::equal(skipping.claims, unskipped.claims, {}, &sim::judgement::outcome, &sim::judgement::outcome));
  RC_ASSERT(hash_of(skipping.events) == hash_of(unskipped.events));
}

property_result claims_hold(const rc::Gen<trial>& cases, const std::string& claims, int count) {
  // Shrinking keeps only cases that fail, so the last one to fail is the smallest.
  std::function<std::string()> explain = [] { return std::string(); };
  property_result result = for_all(cases, count, [&](const trial& tried) {
    const sim::outcome ran = run(*tried.subject->model, tried.planned);
    for (const std::string& name : split(claims)) {
      const std::size_t claim = claim_index(*tried.subject, name);
      if (ran.claims[claim].outcome == sim::verdict::violated) {
        explain = [=] {
          const std::string path = fmt::format("outboxlab-out/property.{}.{}.toml", name, hash_of(ran.events));
          files::write_file(path, replay_text(*tried.subject, {tried.planned, ran, {}, {}}, claim));
          return fmt::format("\n{}: violated\n{}replay: outboxlab replay {}\n", name,
                             story_of(ran.claims[claim].proof, ran.events, tried.planned, tried.subject->names), path);
        };
      }
      RC_ASSERT(ran.claims[claim].outcome == sim::verdict::holds);
    }
  });
  result.message += explain();
  return result;
}

}  // namespace outboxlab::tests
