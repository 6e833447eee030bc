// Compares the model of RocketMQ with a real name server and broker.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/broker/queue_selector.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/family.hpp"
#include "tests/live/java_program.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

class RealSlowRocketMq : public testing::Test {
 protected:
  void SetUp() override {
    if (const std::string lacking = lacking_for(release); !lacking.empty()) {
      GTEST_SKIP() << lacking;
    }
  }

  static const std::string& real(const std::string& name) {
    // Take four ports, as the broker also listens on its own port minus 2.
    static const observations all = [] {
      const std::vector<std::string> ports = servers::free_ports(4);
      return observed_by("RocketMq.java", release, {ports[0], ports[3]});
    }();
    return all.at(name);
  }

  /// Runs a script in the simulator, with the same timers as RocketMq.java.
  static sim::history modelled(const std::string& script, const std::string& settings) {
    return replay(from_text(script,
                            "broker.like=rocketmq consumer.dedupe=none consumer.max_attempts=3 consumer.backoff=1s "
                            "costs.timeout=10s "
                            "half.check_after=1s half.check_every=1s half.max_checks=4 " +
                                settings))
        .ran.events;
  }

  static std::string times(const sim::history& events, const sim::event_kind& kind) {
    return std::to_string(std::ranges::count_if(events, [&kind](const sim::event& each) { return each.is(kind); }));
  }

  static std::string inject(const std::string& fault, const std::string& point, const std::string& more = "") {
    return fmt::format("[[inject]]\ndo = '{}'\nat = '{}'\n{}\n", fault, point, more);
  }

  static inline const servers::java_server release{
      "RocketMQ 5.3.3", {"org.apache.rocketmq:rocketmq-broker:5.3.3", "org.apache.rocketmq:rocketmq-namesrv:5.3.3"}};
};

TEST_F(RealSlowRocketMq, ChecksAndDeliversEachHalfMessageAsOftenAsTheModel) {
  namespace events = model::outbox::events;
  const std::string request = "[[request]]\n";
  const std::string lost = request + inject("drop", "service.verdict.request");
  std::string unanswered = lost;
  for (int check = 1; check <= 4; ++check) {
    unanswered += inject("drop", "broker.check.request", fmt::format("nth = {}", check));
  }
  const std::map<std::string, std::string> scripts{
      {"commit", request},
      {"rollback", request + "kind = 'rollback'\n"},
      {"lost", lost},
      {"unanswered", unanswered},
      {"twice", request + inject("delay", "service.verdict.request", "for = '3s'")},
      {"overruled", request + inject("delay", "service.commit.request", "for = '3s'")}};
  for (const auto& [name, script] : scripts) {
    const sim::history ran = modelled(script, "service.write=half-message");
    EXPECT_EQ(times(ran, events::checked_back), real(name + ".checks")) << name;
    EXPECT_EQ(times(ran, events::applied), real(name + ".copies")) << name;
    EXPECT_EQ(times(ran, events::parked), name == "unanswered" ? real("parked") : "0") << name;
  }
}

TEST_F(RealSlowRocketMq, RetriesIntoADeadLetterQueueThatCanBeRead) {
  const sim::history ran = modelled("[[request]]\nkind = 'poison'\n", "");
  EXPECT_EQ(times(ran, model::outbox::events::handler_failed), real("poison.attempts"));
  EXPECT_EQ(times(ran, model::events::dead_lettered), real("dead_letters"));
  EXPECT_EQ(real("permission"), "6");
}

TEST_F(RealSlowRocketMq, SelectsTheSameQueues) {
  std::vector<std::uint32_t> queues;
  for (int order = 1; order <= 12; ++order) {
    queues.push_back(model::select_queue(fmt::format("order-{}", order), 4));
  }
  EXPECT_EQ(fmt::format("{}", queues), real("queues"));
}

TEST_F(RealSlowRocketMq, LetsLaterMessagesPassAFailedOneUnlessTheListenerIsOrderly) {
  const auto effects_with = [](const std::string& listener) {
    const std::string script = "[[request]]\n[[request]]\nat = '20ms'\n[[request]]\nat = '40ms'\n" +
                               inject("error", "consumer.apply.request", "message = 1");
    std::vector<std::size_t> order;
    for (const sim::event& each : modelled(script, "broker.partitions=1 consumer.threads=1 " + listener)) {
      order.insert(order.end(), each.is(model::outbox::events::applied) ? 1 : 0, number(each.message));
    }
    return fmt::format("{}", order);
  };
  EXPECT_EQ(effects_with(""), real("concurrent"));
  EXPECT_EQ(effects_with("consumer.dispatch=ordered consumer.retry=in-place"), real("orderly"));
}

TEST_F(RealSlowRocketMq, HasThePresetsTimers) {
  const auto preset = model::design_from<model::outbox::design>(lesson("rocketmq-success").values);
  EXPECT_EQ(std::to_string(preset.half.check_every / 1ms), real("usual.check_every"));
  EXPECT_EQ(std::to_string(preset.half.check_after / 1ms), real("usual.check_after"));
  EXPECT_EQ(std::to_string(preset.half.max_checks), real("usual.max_checks"));
  EXPECT_EQ(std::to_string(preset.broker.storage.flush / 1ms), real("usual.flush"));
  // Retries begin at the third delay level.
  std::string levels = "1s 5s";
  for (const sim::duration each : preset.consumer.retry.backoff) {
    levels += " " + sim::exact_text(each);
  }
  EXPECT_EQ(levels, real("usual.delays"));
}

}  // namespace
}  // namespace outboxlab::tests
