// Compares the Redis model with a real cluster. Three connections send random commands while a slot moves.

#include <fmt/format.h>
#include <rapidcheck/state.h>

#include <boost/algorithm/string/replace.hpp>
#include <regex>

#include "tests/live/redis_cluster.hpp"
#include "tests/support/property.hpp"

namespace outboxlab::tests {
namespace {

namespace redis = model::redis;

/// The system under test. In its keys, {t} stands for a hash tag whose slot is on the first node and has never moved.
class both_clusters {
 public:
  both_clusters(redis_cluster& real, std::string tag) : real_(real), tag_(std::move(tag)) {
    real.erase_keys();
    for (const redis::session& each : sessions_) {
      connections_.emplace_back(real.port_of(each.node));
    }
  }

  void send(std::size_t on, const std::string& line) {
    const redis::command words = split(with_tag(line));
    const std::string simulated = text_of(model_.execute(sessions_[on], words));
    const std::string real = text_of(connections_[on].ask(words));
    RC_ASSERT(simulated == real);
  }

  void begin_migration() {
    model_.begin_migration(redis::slot_of(tag_), 1);
    real_.begin_migration(redis::slot_of(tag_));
  }
  void migrate(const std::string& key) {
    model_.migrate(with_tag(key));
    real_.migrate(with_tag(key));
  }
  void finish_migration() {
    model_.finish_migration(redis::slot_of(tag_));
    real_.finish_migration(redis::slot_of(tag_));
  }

 private:
  [[nodiscard]] std::string with_tag(const std::string& text) const {
    return boost::replace_all_copy(text, "{t}", tag_);
  }

  // NOLINTNEXTLINE(misc-no-recursion): replies nest
  [[nodiscard]] std::string text_of(const redis::reply& given) const {
    // Mask the ids of stream entries, as they come from the clock.
    static const std::regex entry_id(R"(^\d+-\d+$)");
    std::string text = fmt::format("{}:{}", static_cast<int>(given.is), std::regex_replace(given.text, entry_id, "id"));
    for (std::size_t node = 0; node < redis::node_count; ++node) {
      boost::replace_all(text, "127.0.0.1:" + real_.port_of(node), fmt::format("redis-{}:6379", node + 1));
    }
    for (const redis::reply& each : given.items) {
      text += "[" + text_of(each) + "]";
    }
    return text;
  }

  redis_cluster& real_;
  std::string tag_;
  redis::cluster model_;
  std::array<redis::session, 3> sessions_{{{0}, {0}, {1}}};
  std::vector<redis_connection> connections_;
};

enum class migration : std::uint8_t { not_begun, under_way, finished };
using redis_step = rc::state::Command<migration, both_clusters>;

/// Picks a random number from 0 up to, but not including, `count`.
std::size_t below(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

std::string any_word(const std::string& choices, char separator = ' ') {
  const std::vector<std::string> words = split(choices, separator);
  return words[below(words.size())];
}

struct send_command final : redis_step {
  send_command() {
    const std::string form = any_word(
        "GET {0};SET {0} 1;SET {0} text;INCR {0};DEL {0};DEL {0} {1};MGET {0} {1};MSET {0} 1 {1} 2;XADD {0} * f v;XLEN "
        "{0};"
        "WATCH {0};WATCH {0} {1};UNWATCH;MULTI;MULTI;MULTI;EXEC;EXEC;EXEC;DISCARD;ASKING;ASKING;GET",
        ';');
    // The keys "b" and "f" are in other slots of the first node, "c" is on the second, and "a" is on the third.
    const std::string keys = "{t}k {t}k {t}k {t}k {t}k {t}l {t}l {t}l {t}m b f c a";
    const std::string first = any_word(keys);
    line = fmt::format(fmt::runtime(form), first, any_word(keys));
  }
  void run(const migration& /*before*/, both_clusters& tested) const override { tested.send(on, line); }
  void show(std::ostream& out) const override { out << static_cast<char>('A' + on) << ": " << line; }

  std::size_t on = below(3);
  std::string line;
};

struct move_slot final : redis_step {
  void checkPreconditions(const migration& state) const override { RC_PRE(state != migration::finished); }
  void apply(migration& state) const override {
    state = state == migration::under_way && key == "all" ? migration::finished : migration::under_way;
  }
  void run(const migration& before, both_clusters& tested) const override {
    if (before == migration::not_begun) {
      tested.begin_migration();
    } else if (key == "all") {
      tested.finish_migration();
    } else {
      tested.migrate(key);
    }
  }
  void show(std::ostream& out) const override { out << "begin the migration, or else migrate " << key; }

  std::string key = any_word("{t}k {t}l all");
};

std::string unused_tag() {
  static std::set<redis::slot> used{redis::slot_of("b"), redis::slot_of("f")};
  static int last = 0;
  for (;;) {
    std::string tag = fmt::format("{{{}}}", ++last);
    if (redis::slot_map().owner(redis::slot_of(tag)) == 0 && used.insert(redis::slot_of(tag)).second) {
      return tag;
    }
  }
}

TEST(RealRedis, GivesEveryAnswerThatTheModelGives) {
  if (!redis_cluster::installed()) {
    GTEST_SKIP() << "redis-server is not installed";
  }
  redis_cluster real;
  const property_result result = for_seeded(effort(300, 2000), [&real] {
    const auto steps = *rc::state::gen::commands(migration::not_begun, [](migration state) {
      return rc::gen::exec([state]() -> std::shared_ptr<const redis_step> {
        if (state != migration::finished && below(20) == 0) {
          return std::make_shared<move_slot>();
        }
        return std::make_shared<send_command>();
      });
    });
    both_clusters tested(real, unused_tag());
    rc::state::runAll(steps, migration::not_begun, tested);
  });
  EXPECT_TRUE(result.held) << result.message;
}

}  // namespace
}  // namespace outboxlab::tests
