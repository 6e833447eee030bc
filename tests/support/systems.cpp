#include "tests/support/systems.hpp"

#include <fmt/format.h>

namespace outboxlab::tests {
namespace {

int below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

std::string one_of(const std::vector<std::string>& options) {
  return options[static_cast<std::size_t>(below(static_cast<int>(options.size())))];
}

/// Returns one of the options one time in four, and otherwise an empty string.
std::string maybe(const std::vector<std::string>& options) { return below(4) == 3 ? one_of(options) : ""; }

std::string any_state() { return one_of({"'none'", "'red'", "'green'", "'blue'"}); }

std::string any_effects(int& messages) {
  const auto message = [&messages] { return fmt::format("'M{}'", below(4) == 3 ? below(messages + 1) : messages++); };
  std::string effects = "set = " + one_of({"'red'", "'green'", "'blue'"});
  if (messages == 0 || below(3) > 0) {
    effects += ", emit = [" + message();
    effects += (below(5) == 4 ? ", " + message() : "") + "]";
  }
  return effects + maybe({", outside = 'act'", ", outside = 'act'", ", outside = 'act'", ", outside = 'undo'"});
}

std::string any_rule(int& messages) {
  std::string trigger =
      below(5) == 4 ? "after = " + one_of({"'50ms'", "'3s'", "'2m'"}) + ", when = " + one_of({"'red'", "'green'"})
                    : fmt::format("message = 'M{}'", below(std::max(messages, 1)));
  if (trigger.starts_with("message") && below(6) < 5) {
    trigger += ", when = " + (below(2) == 0 ? "'none'" : any_state());
  }
  return "{ " + trigger + ", " + any_effects(messages) + " },\n";
}

std::string any_design() {
  return maybe({"pods = 1\n", "pods = 2\n", "pods = 3\n"}) + maybe({"unmatched = 'retry'\n"}) +
         maybe({"service.write = 'commit-then-publish'\n", "service.write = 'publish-then-commit'\n",
                "service.write = 'half-message'\n", "service.fast_path = true\n", "service.pool = 3\n",
                "service.forget_rate = 0.2\n", "database.durability = 'async'\n"}) +
         maybe({"relay.coordination = 'lease'\n", "relay.coordination = 'leader'\n",
                "relay.coordination = 'skip-locked'\n", "relay.coordination = 'partition'\n",
                "relay.coordination = 'row-lock'\n"}) +
         maybe({"relay.source = 'log'\n", "relay.source = 'cursor'\n", "relay.settle = 'delete'\n",
                "relay.max_attempts = 2\n"}) +
         maybe({"relay.runs_in = 'service'\n", "relay.count = 2\n", "relay.in_flight = 3\n",
                "relay.mark = 'before-publish'\n"}) +
         maybe({"consumer.dedupe = 'none'\n", "consumer.dedupe = 'check-then-insert'\n",
                "consumer.dedupe = 'version'\n"}) +
         maybe({"consumer.ack = 'on-receipt'\n", "consumer.ack = 'after-store'\n", "consumer.ack = 'auto'\n"}) +
         maybe({"consumer.threads = 3\n", "consumer.retry = 'requeue'\n", "consumer.max_poll = '20s'\n"}) +
         maybe({"consumer.max_attempts = 2\n", "consumer.max_attempts = 2\nconsumer.exhausted = 'block-key'\n"}) +
         maybe({"external.guard = 'none'\n", "external.guard = 'idempotency-key'\n",
                "external.guard = 'status-query'\n"}) +
         maybe({"deploy.drain = true\n", "cleanup.inbox_retention = '30s'\ncleanup.outbox_retention = '20s'\n"});
}

}  // namespace

rc::Gen<std::string> any_system() {
  return rc::gen::exec([] {
    std::string text = "faults.longest = '2m'\n";
    text += maybe({"faults.kinds = 'deploy, crash, pause'\n",
                   "faults.kinds = 'failover, redrive, redrive-dead-letters, unbind'\n"});
    text += maybe({"workload.poison = 1\n", "workload.unpublishable = 1\n"});
    text += maybe({"broker.kind = 'queue'\n", "broker.like = 'kafka'\n", "broker.transactions = true\n",
                   "broker.acks = 'leader'\n"});
    text += maybe({"topics.shared = ['M0', 'M1']\n"});
    int messages = 0;
    for (int service = 0, services = 1 + below(4); service < services; ++service) {
      text += fmt::format("[services.s{}]\n{}", service, any_design());
      if (service == 0 || below(8) == 7) {
        text += "start = { " + any_effects(messages) + " }\n";
      }
      text += "on = [\n";
      for (int rules = 1 + below(3); rules > 0; --rules) {
        text += any_rule(messages);
      }
      text += "]\n";
    }
    return text + "[[outcome]]\ns0 = " + any_state() + "\n";
  });
}

}  // namespace outboxlab::tests
