#include "drill/diagnosis/diagnosis.hpp"

#include "drill/diagnosis/source.hpp"
#include "tests/drill/logic/scripted_run.hpp"

// NOLINTBEGIN(performance-inefficient-string-concatenation): the scripts are sums of their parts
namespace outboxlab::tests::scripts {
namespace {

// The parts of a sound system, and of its recovery.
const std::string order = "api runs INSERT INTO orders; api runs INSERT INTO outbox; api commits;";
const std::string second_order = "m2 api runs INSERT INTO orders; m2 api runs INSERT INTO outbox; m2 api commits;";
const std::string poll = "relay finds SELECT FROM outbox;";
const std::string publish = "relay publishes 7; relay is-confirmed;";
const std::string mark = "relay autocommits UPDATE outbox SET sent;";
const std::string sent = order + poll + publish + mark;
const std::string receive = "ledger receives;";
const std::string remember = "ledger runs INSERT INTO inbox ON CONFLICT DO NOTHING;";
const std::string pay = "ledger runs UPDATE accounts SET n = n + ?;";
const std::string commit = "ledger commits;";
const std::string ack = "ledger acks;";
const std::string handled = receive + remember + pay + commit + ack;
const std::string skipped = receive + "ledger runs-in-vain INSERT INTO inbox ON CONFLICT DO NOTHING;" + commit + ack;
const std::string crash = "ledger meets crash; ledger restarts;";
const std::string relay_crash = "relay meets crash; relay restarts;";
const std::string failed_payment = "ledger meets error; ledger fails UPDATE accounts SET n = n + ?;";
const std::string failed_commit = "ledger meets-at-commit error; ledger fails-to-commit;";
const std::string award = "points autocommits INSERT INTO points ON CONFLICT DO NOTHING;";
const std::string claim = std::string("relay finds ") + claiming_sql + ";";
const std::string check = "ledger runs SELECT FROM seen;";
const std::string direct = "api publishes 7; api is-confirmed;";

struct known_mistake {
  std::string cause;
  std::string symptom;
  std::string usual;
  std::string broken;
};

const std::vector<known_mistake> mistakes{
    {"marked-before-confirm in relay", "lost", order + poll + "relay publishes 7;" + mark + handled,
     order + poll + "relay meets hold-crash;" + mark + "relay restarts"},
    {"marked-before-confirm in relay", "lost", order + poll + mark + publish + handled,
     order + poll + mark + relay_crash},
    {"marked-before-confirm in relay", "lost", sent + handled,
     order + poll + "relay meets-at-publish hold-crash;" + mark + "relay restarts"},
    {"marked-before-confirm in relay", "lost", sent + handled,
     order + poll + "relay meets-at-publish error;" + mark + "relay is-refused"},
    {"ignores-refusal in relay", "lost", sent + handled,
     order + poll + "relay meets-at-publish error; relay is-refused;" + mark},
    {"ignores-refusal in relay", "lost", sent + handled, order + poll + "relay meets error; relay is-refused;" + mark},
    {"broker-forgot in relay", "lost", sent + handled, order + poll + publish + "relay meets restart;" + mark},
    {"broker-forgot in relay", "lost", sent + handled, sent + receive + "ledger meets restart; ledger restarts"},
    {"dual-write in api", "lost", order + direct + handled, order + "api meets crash; api restarts"},
    {"dual-write in api", "lost", order + direct + "api autocommits UPDATE customers SET n = ?;" + handled,
     order + "api meets crash; api restarts"},
    {"dual-write in ledger", "false", sent + receive + pay + commit + "ledger posts key;" + ack,
     sent + receive + pay + commit + crash + receive + ack},
    {"never-resent in api", "lost", order + direct + "api autocommits UPDATE outbox SET sent;" + handled,
     order + "api meets crash; api restarts"},
    {"two-transactions in api", "lost",
     "api autocommits INSERT INTO orders; api autocommits INSERT INTO outbox;" + poll + publish + mark + handled,
     "api autocommits INSERT INTO orders; api meets crash; api restarts"},
    {"two-transactions in ledger", "lost", sent + receive + remember + commit + pay + commit + ack,
     sent + receive + remember + commit + pay + crash + skipped},
    {"two-transactions in ledger", "repeated", sent + receive + pay + commit + remember + commit + ack,
     sent + receive + pay + commit + crash + receive + pay + commit + remember + commit + ack},
    {"acked-before-commit in ledger", "lost", sent + receive + remember + pay + ack + commit,
     sent + receive + remember + pay + ack + crash},
    {"acked-before-commit in ledger", "lost", sent + handled,
     sent + receive + remember + pay + "ledger meets-at-commit error;" + ack + "ledger fails-to-commit"},
    {"acked-before-commit in ledger", "lost", sent + handled,
     sent + receive + remember + pay + "ledger meets-at-commit hold-crash;" + ack + "ledger restarts"},
    {"acked-after-failure in ledger", "lost", sent + handled, sent + receive + remember + pay + failed_commit + ack},
    {"acked-on-delivery in ledger", "lost", sent + "ledger receives auto-ack;" + pay + commit,
     sent + "ledger receives auto-ack;" + pay + crash},
    {"acked-after-failure in ledger", "lost", sent + handled,
     sent + receive + remember + failed_payment + commit + ack},
    {"never-redelivered in ledger", "lost", sent + handled, sent + receive + remember + failed_payment},
    {"never-redelivered in ledger", "lost", sent + handled, sent + receive + remember + crash},
    {"skipped-after-restart in ledger", "lost", sent + handled, sent + receive + crash + receive + ack},
    {"gives-up in ledger", "dead-lettered", sent + handled, sent + receive + remember + failed_payment},
    {"retried-after-rollback in ledger", "false", sent + handled,
     sent + receive + remember + failed_payment + pay + commit + ack},
    {"retried-after-rollback in relay", "lost",
     order + poll + "relay runs INSERT INTO a; relay runs INSERT INTO b; relay runs DELETE FROM outbox; relay commits",
     order + poll +
         "relay runs INSERT INTO a; relay meets error; relay fails INSERT INTO b; relay runs DELETE FROM outbox; relay "
         "commits"},
    {"left-claimed in relay", "undrained", order + claim + publish + mark + handled, order + claim + relay_crash},
    {"left-claimed in relay", "undrained", order + claim + publish + mark + handled,
     order + "relay meets-at-claim drop"},
    {"cursor-skips in relay", "lost", order + "relay finds SELECT WHERE id > ?;" + publish + mark + handled,
     "api runs INSERT INTO orders; api runs INSERT INTO outbox; api meets delay; m2 relay finds SELECT WHERE id > ?; "
     "api commits"},
    {"id-differs in relay", "repeated", sent + handled,
     order + poll + publish + relay_crash + handled + poll + "relay publishes 8; relay is-confirmed;" + mark + handled},
    {"not-idempotent in ledger", "repeated", sent + receive + pay + commit + ack,
     sent + receive + pay + commit + crash + receive + pay + commit + ack},
    {"check-then-insert in ledger", "repeated", sent + receive + check + pay + commit + ack,
     sent + receive + check + "ledger meets duplicate; ledger2 receives; ledger2 runs SELECT FROM seen;" + pay +
         commit + "ledger2 runs UPDATE accounts SET n = n + ?; ledger2 commits; ledger2 acks;" + ack},
    {"retry-without-key in ledger", "repeated", sent + receive + "ledger posts;" + award + ack,
     sent + receive + "ledger posts;" + award + "ledger meets drop; ledger posts;" + award + ack},
    {"retried-without-rollback in ledger", "repeated",
     sent + receive + pay + "ledger runs INSERT INTO log;" + commit + ack,
     sent + receive + pay + "ledger meets lock-timeout; ledger fails INSERT INTO log;" + pay +
         "ledger runs INSERT INTO log;" + commit + ack},
    {"write-after-rollback in ledger", "repeated", sent + handled,
     sent + receive + remember +
         "ledger meets delay; ledger rolls-back; ledger autocommits UPDATE accounts SET n = n + ?;" + handled},
    {"published-before-commit in api", "phantom", "api runs INSERT INTO orders;" + direct + "api commits;" + handled,
     "api runs INSERT INTO orders;" + direct + "api meets crash; api restarts;" + handled},
    {"passed-over in relay", "reordered", sent + handled,
     order + poll + relay_crash + second_order + "m2 relay finds SELECT FROM outbox; m2 relay publishes 8;" + poll +
         publish + mark + handled},
    {"passed-over in relay", "reordered", order + claim + publish + mark + handled,
     order + "relay meets-at-claim crash; relay restarts;" + second_order + "m2 " + claim + "m2 relay publishes 8;" +
         claim + publish + mark + handled},
    {"read-order in relay", "reordered", sent + handled,
     order + second_order + "m2 relay finds SELECT FROM outbox; m2 relay publishes 8;" + poll + publish + mark +
         handled},
    {"sent-concurrently in api", "reordered", order + direct + handled,
     order + "api meets delay;" + second_order + "m2 api publishes 8; m2 ledger receives;" + direct + handled},
    {"queue-unordered in ledger", "reordered", sent + handled,
     order + poll + "relay meets reorder;" + publish + mark + second_order +
         "m2 relay finds SELECT FROM outbox; m2 relay publishes 8; m2 ledger receives; m2 ledger runs UPDATE accounts "
         "SET n = n + ?; m2 ledger commits;" +
         handled}};

const std::vector<std::string> symptoms{"lost", "repeated", "reordered", "phantom", "false", "undrained"};

class Diagnosis : public Program {
 protected:
  void SetUp() override {
    Program::SetUp();
    write("drill.toml",
          "programs = { api.run = 'x', relay.run = 'cd relay && python main.py', ledger = { run = 'x', count = 2 }, "
          "points.run = 'x' }\n"
          "send = { publish = 'q', body = '{token}' }\nobserve.applied = 't'\n[external]\n");
    file = drill::read_drill_file(folder() / "drill.toml", {});
  }

  [[nodiscard]] sim::diagnosis diagnose(const std::string& symptom, const std::string& usual, const std::string& broken,
                                        std::string_view claim_name = "any") const {
    const sim::event_kind kind{symptom, ""};
    const bool is_about_state = symptom == "false" || symptom == "undrained";
    return drill::diagnose(claim_name,
                           {{.kind = &kind,
                             .message = is_about_state ? sim::message_id::none : sim::message_id{1},
                             .other = sim::message_id{2}}},
                           scripted_run(file, broken).traces(), scripted_run(file, usual).traces());
  }

  [[nodiscard]] std::string place_of(const std::string& call) const {
    sim::diagnosis found{.program = "relay", .call = call};
    find_in_source(file, found);
    return found.file.empty()
               ? ""
               : fmt::format("{}:{}", proximate(std::filesystem::absolute(found.file), folder()).string(), found.line);
  }

  drill::drill_file file;
};

TEST_F(Diagnosis, NamesEachKnownMistakeAndAFix) {
  for (const known_mistake& each : mistakes) {
    const sim::diagnosis found = diagnose(each.symptom, each.usual, each.broken);
    EXPECT_EQ(drill::cause_by(found), each.cause) << each.broken;
    EXPECT_NE(found.fix, "") << each.cause;
  }
}

TEST_F(Diagnosis, NoRuleFitsTheMistakeOfAnotherWhateverTheSymptom) {
  // These two have the same calls. Only the place where the message ends tells them apart.
  const auto alike = [](const std::string& cause) {
    return boost::replace_all_copy(cause, "gives-up", "never-redelivered");
  };
  for (const known_mistake& each : mistakes) {
    for (const std::string& symptom : symptoms) {
      if (const sim::diagnosis found = diagnose(symptom, each.usual, each.broken); !found.rule.empty()) {
        EXPECT_EQ(alike(drill::cause_by(found)), alike(each.cause)) << symptom << ": " << each.broken;
      }
    }
  }
}

TEST_F(Diagnosis, CountsAClaimOnceIfItsReplyIsOnlyDelayed) {
  const drill::trace steps = scripted_run(file, "relay meets-at-claim delay;" + claim).traces().at(sim::message_id{1});
  EXPECT_EQ(std::ranges::count(steps, drill::step::act::take, &drill::step::is), 1);
}

TEST_F(Diagnosis, NoRuleFitsASoundRecovery) {
  for (const std::string& recovery :
       {sent + handled, order + poll + relay_crash + poll + publish + mark + handled,
        order + poll + publish + relay_crash + handled + poll + publish + mark + skipped,
        order + poll + "relay meets error; relay is-refused;" + poll + publish + mark + handled,
        sent + receive + remember + pay + crash + handled, sent + receive + remember + pay + commit + crash + skipped,
        sent + receive + remember + failed_payment + "ledger rolls-back;" + handled,
        std::string("api runs INSERT INTO orders; api meets crash; api restarts")}) {
    for (const std::string& symptom : symptoms) {
      EXPECT_EQ(diagnose(symptom, sent + handled, recovery).rule, "") << symptom << ": " << recovery;
    }
  }
}

TEST_F(Diagnosis, SaysThatACommitHasFailedAndPointsAtItsWrite) {
  const sim::diagnosis found = diagnose("lost", sent + handled, sent + receive + remember + pay + failed_commit + ack);
  EXPECT_THAT(found.text, testing::EndsWith("although `COMMIT (inbox, accounts)` has failed"));
  EXPECT_THAT(found.call, testing::StartsWith("INSERT INTO inbox"));
}

TEST_F(Diagnosis, TellsAMissingKeyFromOneThatChanges) {
  for (const auto& [charge, cause] :
       {std::pair("ledger charges;", "retry-without-key in ledger"), {"ledger charges key;", "id-differs in ledger"}}) {
    EXPECT_EQ(drill::cause_by(diagnose("repeated", sent + receive + charge + ack,
                                       sent + receive + charge + crash + receive + charge + ack, "external-once")),
              cause);
  }
}

TEST_F(Diagnosis, WithNoRuleSaysOnlyWhereTheRunDeparts) {
  const sim::diagnosis found =
      diagnose("false", sent + handled,
               sent + receive + "ledger meets delay; ledger runs DELETE FROM cache;" + remember + pay + commit + ack);
  EXPECT_EQ(drill::cause_by(found), "after a fault of ledger");
  EXPECT_THAT(found.text, testing::EndsWith("at `DELETE FROM cache` of ledger"));
  EXPECT_EQ(found.fix, "");
}

TEST_F(Diagnosis, FindsACallInTheSourceOnlyIfItIsInOnePlace) {
  for (const char* each : {"relay/node_modules", "api"}) {
    create_directories(folder() / each);
  }
  write("relay/main.py", R"(# channel.basic_publish(body)
sql.execute("UPDATE accounts SET n = n - %s WHERE id = %s", [amount, buyer])
sql.execute("update accounts set n = n + %s "
            "where id = 'shop'", [amount])
channel.basicPublish(body)
sql.execute("DELETE FROM outbox WHERE id = $1"); sql.execute("DELETE FROM outbox WHERE id = $2"))");
  write("relay/node_modules/main.py", "channel.basic_ack()");
  write("api/app.js", "route('POST', '/add');\nquery('INSERT INTO orders (note) VALUES (?)')");
  EXPECT_EQ(place_of("UPDATE accounts SET n = n + ? WHERE id = ?"), "relay/main.py:3");
  EXPECT_EQ(place_of("basic.publish"), "relay/main.py:5");
  EXPECT_EQ(place_of("INSERT INTO orders (note) VALUES (?)"), "api/app.js:2");
  for (const char* each :
       {"DELETE FROM outbox WHERE id = ?", "basic.ack", "POST http://api/add", "SELECT FROM nowhere WHERE id"}) {
    EXPECT_EQ(place_of(each), "") << each;
  }
}

}  // namespace
}  // namespace outboxlab::tests::scripts
// NOLINTEND(performance-inefficient-string-concatenation)
