#include "drill/oracle/oracle.hpp"

#include <fmt/format.h>

#include "files/output/counts.hpp"

namespace outboxlab::drill {
namespace {

namespace facts = model::outbox::events;

constexpr auto commit_logged = facts::variant(facts::committed, "commit-logged", "has committed {message} (key {key})");
constexpr auto effect_logged = facts::variant(facts::applied, "effect-logged", "has committed the effect of {message}");
constexpr auto effect_logged_in =
    facts::variant(facts::applied, "effect-logged-in", "has committed the effect of {message} in {group}");
constexpr auto consumed = facts::variant(facts::applied, "consumed", "takes {message} from the broker");
constexpr auto undid_nothing = sim::built_in({"undid-nothing", "is asked to undo {message}, and has nothing to undo"});
constexpr auto found_parked =
    facts::variant(facts::parked, "found-parked", "has the row of {message} among those given up on");
constexpr auto found_dead =
    facts::variant(facts::dead_lettered, "found-dead", "holds {message} where no program reads it");

}  // namespace

oracle::oracle(const node_table& nodes, const observing& observed, const worker& servers, const sim::plan& planned,
               const token_book& tokens)
    : roles_(nodes),
      servers_(servers),
      databases_(servers.databases()),
      observed_(observed),
      plan_(planned),
      tokens_(tokens),
      healthy_(~messages_of(planned, request_kind::poison)),
      applied_(std::max<std::size_t>(1, observed_.applied.size())),
      latest_commits_(databases_.size()) {
  for (const in_database& each : observed_.tables()) {
    const observed_table table = databases_[each.database]->observe(each);
    tables_.emplace_back(each, table_tally(table, tokens_));
    std::ranges::for_each(table.logged_names,
                          [&](const std::string& name) { tables_in_log_.emplace(each.database, name); });
  }
  // Discard the outside calls that the programs made while starting, as they belong to no request.
  std::ignore = new_outside_calls();
}

std::vector<outside_call> oracle::new_outside_calls() const {
  const std::vector<outside_api_part*> apis = servers_.all<outside_api_part>();
  return apis.empty() ? std::vector<outside_call>() : apis.front()->take_calls();
}

void oracle::add(const sim::event_kind& kind, sim::message_id message, sim::node_id node, moment at,
                 std::size_t group) {
  if (kind.fact() == facts::committed) {
    committed_ |= set_of(message);
  } else if (kind.fact() == facts::applied) {
    applied_[group] |= set_of(message);
  }
  if ((set_of(message) & healthy_) != 0) {
    events_.push_back(
        {{&kind, message, plan_.requests[number(message) - 1].key, 0, message, static_cast<std::uint16_t>(group), node},
         at});
  }
}

bool oracle::update() {
  message_set touched = 0;
  for (std::size_t index = 0; index < databases_.size(); ++index) {
    for (const logged_change& change : databases_[index]->read_log()) {
      touched |= take(change, index);
    }
  }
  for (const outside_call& each : new_outside_calls()) {
    take(each);
  }
  // The lab consumes idempotently: it ignores second copies.
  for (const std::string& message :
       observed_.queue ? servers_.broker().drain(observed_.queue.text) : std::vector<std::string>()) {
    const message_set about = tokens_.tokens_in(message);
    for_each_message(about & ~applied_.front(),
                     [&](sim::message_id each) { add(consumed, each, roles_.lab, servers_.time->now()); });
    touched |= about;
  }
  return (touched & healthy_) != 0;
}

bool oracle::catch_up() {
  std::ranges::for_each(databases_, &observed_database::flush_log);
  return update();
}

message_set oracle::take(const logged_change& change, std::size_t database) {
  // Commits are in log order even if their timestamps are not, so never let the commit time go backwards.
  const moment committed_at = latest_commits_[database] = std::max(latest_commits_[database], change.committed_at);
  last_changes_[{database, change.table, change.is}] = committed_at;
  const message_set written = tokens_.tokens_in(change.new_row);
  // A table that is new in the log may be a partition of an observed table, which a program has just made.
  const bool is_new_table = written != 0 && tables_in_log_.emplace(database, change.table).second;
  std::vector<bool> is_to;
  for (auto& [name, tally] : tables_) {
    if (is_new_table && name.database == database) {
      tally.refresh(databases_[database]->find(name));
    }
    is_to.push_back(name.database == database && tally.count(change));
  }
  for_each_message(written, [&](sim::message_id message) {
    ++writes_[message][change.table];
    if (observed_.committed && is_to.back() && (committed_ & set_of(message)) == 0) {
      add(commit_logged, message, roles_.databases[database], committed_at);
      return;
    }
    for (std::size_t group = 0; group < observed_.applied.size(); ++group) {
      if (is_to[group]) {
        add(applied_.size() > 1 ? effect_logged_in : effect_logged, message, roles_.databases[database], committed_at,
            group);
      }
    }
  });
  return written;
}

std::optional<std::string> oracle::mismatch_with_tables() try {
  std::optional<std::string> found;
  // A write may commit after the log is read and before a table is read. So report a mismatch only after five checks.
  for (int looks = 0; looks == 0 || (found && looks < 5); ++looks) {
    if (found) {
      catch_up();
    }
    found.reset();
    for (auto each = tables_.begin(); each != tables_.end() && !found; ++each) {
      found = each->second.mismatch_with(databases_[each->first.database]->rows_of(each->second.table()));
    }
  }
  return found;
} catch (const std::runtime_error& failed) {
  return fmt::format("the lab cannot read an observed table: {}", failed.what());
}

void oracle::take(const outside_call& made) {
  const bool acts = made.acts;
  const message_set about = tokens_.tokens_in(made.text);
  (about != 0 ? has_outside_call_with_token_ : has_outside_call_without_token_) = true;
  for_each_message(about, [&](sim::message_id each) {
    // An undo reverses only an action that has already happened. It does not cancel an action that arrives later.
    int& standing = standing_actions_[each];
    add(acts ? facts::charged : (standing > 0 ? facts::refunded : undid_nothing), each, roles_.external, made.at);
    standing = std::max(0, standing + (acts ? 1 : -1));
  });
}

std::vector<std::pair<std::string, std::string>> oracle::drain_unread_queues(
    const std::set<std::string>& spared) const {
  std::vector<std::pair<std::string, std::string>> letters;
  for (broker_part* broker : servers_.all<broker_part>()) {
    for (const std::string& queue : broker->unread_queues()) {
      for (std::string& each : spared.contains(queue) ? std::vector<std::string>() : broker->drain(queue)) {
        letters.emplace_back(queue, std::move(each));
      }
    }
  }
  return letters;
}

void oracle::note_set_aside(const std::set<std::string>& copying_queues) {
  const moment now = servers_.time->now();
  for_each_message(parked() & undelivered(), [&](sim::message_id each) {
    add(found_parked, each, roles_.databases[observed_.parked.front().database], now);
  });
  std::vector<message_set> accounted = applied_;
  for (const auto& [queue, letter] : drain_unread_queues(copying_queues)) {
    // A dead letter does not name its consumer group, so count it for the first group that lacks the message.
    message_set left = tokens_.tokens_in(letter) & committed_;
    for (std::size_t group = 0; group < accounted.size(); ++group) {
      const message_set own = left & ~accounted[group];
      for_each_message(own, [&](sim::message_id each) { add(found_dead, each, roles_.broker, now, group); });
      accounted[group] |= own;
      left &= ~own;
    }
  }
}

std::set<std::string> oracle::unread_queues_with_healthy_messages() {
  std::set<std::string> found;
  for (const auto& [queue, letter] : drain_unread_queues({})) {
    if ((tokens_.tokens_in(letter) & healthy_) != 0) {
      found.insert(queue);
    }
  }
  return found;
}

message_set oracle::undelivered() const {
  message_set missing = 0;
  std::ranges::for_each(applied_, [&](message_set applied) { missing |= committed_ & ~applied; });
  return missing & healthy_;
}

message_set oracle::parked() {
  message_set found = 0;
  for (const in_database& query : observed_.parked) {
    for (const std::vector<std::string>& row : databases_[query.database]->ask(query).value_or(query_rows())) {
      std::ranges::for_each(row, [&](const std::string& value) { found |= tokens_.tokens_in(value); });
    }
  }
  return found & healthy_;
}

std::optional<backlog> oracle::work_left() {
  std::optional<backlog> unconsumed;
  for (auto each = servers_.parts.begin(); each != servers_.parts.end() && !unconsumed; ++each) {
    unconsumed = (*each)->work_left();
  }
  // Report a server's timer first, because the `pending` rows may be waiting for that timer.
  if (unconsumed && unconsumed->timer > sim::duration{}) {
    return unconsumed;
  }
  for (const in_database& query : observed_.pending) {
    // The `pending` query may return a count, a boolean, or the pending rows themselves.
    const std::optional<query_rows> found = databases_[query.database]->ask(query);
    const bool is_one_value = found && found->size() == 1 && found->front().size() == 1;
    const std::string value = is_one_value ? found->front().front() : "";
    if (!found || (is_one_value ? value != "0" && value != "f" && !value.empty() : !found->empty())) {
      return backlog{.what = "`pending` still gives " + (is_one_value ? value.substr(0, 40) : "rows"),
                     .is_in_database = true};
    }
  }
  return unconsumed;
}

std::vector<std::string> oracle::evidence(sim::message_id message) const {
  std::vector<std::string> lines;
  if (const auto found = writes_.find(message); found != writes_.end()) {
    for (const auto& [table, count] : found->second) {
      lines.push_back(fmt::format("{}: {}", table, files::counted(static_cast<std::uint64_t>(count), "write")));
    }
  }
  return lines.empty() ? std::vector<std::string>{"no table has its token"} : lines;
}

}  // namespace outboxlab::drill
