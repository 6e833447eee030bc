#pragma once

#include <boost/algorithm/string.hpp>

#include "drill/diagnosis/steps.hpp"
#include "drill/protocols/transaction_writes.hpp"
#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {

inline constexpr const char* claiming_sql = "UPDATE outbox SET locked RETURNING id";

/// Makes the traces of a run from a script, as the proxies would record it. Steps are separated by ";". Each is
/// "PROGRAM VERB" or "PROGRAM VERB TEXT", and "m2" or "m1+m2" before it says that it is not just about m1.
class scripted_run {
 public:
  scripted_run(const drill::drill_file& file, const std::string& script) : file_(file), nodes_(file) {
    std::vector<std::string> lines;
    for (const std::string& line : boost::split(lines, script, boost::is_any_of(";"))) {
      std::istringstream words(line);
      std::string verb;
      std::string text;
      words >> program_;
      messages_ = program_ == "m2" ? 2 : (program_ == "m1+m2" ? 3 : 1);
      if (messages_ != 1) {
        words >> program_;
      }
      std::getline(words >> verb >> std::ws, text);
      if (!verb.empty()) {
        play(verb, text);
      }
    }
  }

  [[nodiscard]] drill::traces traces() const { return traces_of(timed_, plan_, file_, nodes_); }

 private:
  using call = drill::call;
  using side = drill::side;

  void play(const std::string& verb, const std::string& text) {
    const sim::node_id database = nodes_.databases.front();
    const auto kind = drill::tables_written_by(text).empty() ? drill::call_kind::read : drill::call_kind::write;
    const std::map<std::string, std::function<void()>> verbs{
        {"finds", [&] { add({.from = side::server, .name = text, .kind = kind, .is_poll = true}, database); }},
        {"runs", [&] { sql({.from = side::client, .name = text, .kind = kind}, false); }},
        {"runs-in-vain", [&] { sql({.from = side::client, .name = text, .has_changed_nothing = true}, false); }},
        {"autocommits", [&] { sql({.from = side::client, .name = text}, true); }},
        {"commits", [&] { sql({.from = side::client, .name = "COMMIT"}, true); }},
        {"rolls-back", [&] { sql({.from = side::client, .name = "ROLLBACK"}, true); }},
        {"fails", [&] { add(reply_that_fails({.name = text}), database); }},
        {"fails-to-commit", [&] { add(reply_that_fails(commit()), database); }},
        {"publishes",
         [&] {
           id_ = text;
           add({.from = side::client, .name = "basic.publish", .values = {id_}}, nodes_.broker);
         }},
        {"is-confirmed", [&] { add({.from = side::server, .name = "basic.publish"}, nodes_.broker); }},
        {"is-refused", [&] { add(reply_that_fails({.name = "basic.publish"}), nodes_.broker); }},
        {"receives",
         [&] {
           add({.from = side::server, .name = "basic.deliver", .acknowledges = text == "auto-ack"}, nodes_.broker);
         }},
        {"acks", [&] { add({.from = side::client, .name = "basic.ack", .acknowledges = true}, nodes_.broker); }},
        {"posts", [&] { post(node_of("points"), !text.empty()); }},
        {"charges", [&] { post(nodes_.external, !text.empty()); }},
        {"meets", [&] { meet(text, {}); }},
        {"meets-at-commit", [&] { meet(text, commit()); }},
        {"meets-at-publish", [&] { meet(text, {.name = "basic.publish"}); }},
        {"meets-at-claim",
         [&] { meet(text, {.from = side::server, .name = claiming_sql, .is_poll = true}, database); }},
        {"restarts", [&] {
           writes_[program_].clear();
           timed_.push_back({{.kind = &sim::events::restarted, .node = node_of(program_)}});
         }}};
    verbs.at(verb)();
  }

  [[nodiscard]] sim::node_id node_of(const std::string& program) const {
    return sim::to_id<sim::node_id>(
        nodes_.copies_of(program.substr(0, program.find('2'))).at(program.ends_with('2') ? 1 : 0));
  }

  void add(call made, sim::node_id server) {
    made.messages = messages_;
    drill::for_each_message(messages_, [&](sim::message_id each) {
      timed_.push_back({{.message = each, .node = node_of(program_)}, {}, std::make_shared<const call>(made), server});
    });
  }

  void answer(call made, sim::node_id server) {
    add(made, server);
    made.from = side::server;
    add(made, server);
  }

  void sql(call made, bool ends_transaction) {
    made.values = {id_};
    writes_[program_].note(made, ends_transaction, made.name == "ROLLBACK");
    answer(made, nodes_.databases.front());
  }

  void post(sim::node_id server, bool has_key) {
    answer({.from = side::client, .name = "POST http://points/add", .has_idempotency_key = has_key}, server);
  }

  /// The call that would commit the program's open writes.
  call commit() {
    call made{.from = side::client, .name = "COMMIT"};
    drill::transaction_writes(writes_[program_]).note(made, true, false);
    return made;
  }

  static call reply_that_fails(call request) {
    request.from = side::server;
    request.is_error = request.was_made_to_fail = true;
    return request;
  }

  void meet(const std::string& fault, call at, std::optional<sim::node_id> server = {}) {
    at.messages = 1;
    timed_.push_back({{.kind = &sim::events::fault,
                       .message = sim::message_id{1},
                       .value = std::ssize(plan_.faults),
                       .node = node_of(program_)},
                      {},
                      std::make_shared<const call>(std::move(at)),
                      server.value_or(nodes_.broker)});
    plan_.faults.push_back({.kind = kind_named(fault)});
  }

  const drill::drill_file& file_;
  drill::node_table nodes_;
  sim::plan plan_;
  std::vector<drill::timed_event> timed_;
  std::map<std::string, drill::transaction_writes> writes_;
  std::string program_;
  drill::message_set messages_ = 1;
  /// The id in the latest publish, which statements then store.
  std::string id_;
};

}  // namespace outboxlab::tests
