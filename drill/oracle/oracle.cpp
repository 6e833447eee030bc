#include "drill/oracle/oracle.hpp"

#include <fmt/format.h>

#include "files/output/counts.hpp"

namespace outboxlab::live::drill {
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

truth::truth(const cast& nodes, lane& place, const sim::plan& planned, const wire::token_book& tokens)
    : cast_(nodes),
      lane_(place),
      observed_(place.where.file.observe),
      plan_(planned),
      tokens_(tokens),
      healthy_(~messages_of(planned, request_kind::poison)),
      applied_(std::max<std::size_t>(1, observed_.applied.size())) {
  for (const located& each : observed_.tables()) {
    tables_.emplace_back(lane_.database.observe(each), tokens_);
    tables_in_log_.insert(tables_.back().table().logged_names.begin(), tables_.back().table().logged_names.end());
  }
}

void truth::add(const sim::event_kind& kind, sim::message_id message, sim::node_id node, clock::time_point at,
                std::size_t group) {
  const std::scoped_lock lock(guard_);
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

bool truth::update() {
  wire::message_set touched = 0;
  for (const logged_change& change : lane_.database.read_log()) {
    touched |= take(change);
  }
  // The lab consumes idempotently: it ignores second copies.
  for (const std::string& message :
       observed_.queue ? lane_.broker->drain(observed_.queue.text) : std::vector<std::string>()) {
    const wire::message_set about = tokens_.tokens_in(message);
    for_each_message(about & ~applied_.front(),
                     [&](sim::message_id each) { add(consumed, each, cast_.lab, clock::now()); });
    touched |= about;
  }
  return (touched & healthy_) != 0;
}

bool truth::catch_up() {
  lane_.database.flush_log();
  return update();
}

wire::message_set truth::take(const logged_change& change) {
  // The log's order is the order of commits, whatever their timestamps say.
  latest_commit_ = std::max(latest_commit_, change.committed_at);
  const wire::message_set written = tokens_.tokens_in(change.new_row);
  // It may be a partition that a program has just made.
  const bool is_new_table = written != 0 && tables_in_log_.insert(change.table).second;
  std::vector<bool> is_to;
  for (const located& each : observed_.tables()) {
    table_tally& tally = tables_[is_to.size()];
    if (is_new_table) {
      tally.refresh(lane_.database.find(each));
    }
    is_to.push_back(tally.count(change));
  }
  for_each_message(written, [&](sim::message_id message) {
    ++writes_[message][change.table];
    if (observed_.committed && is_to.back() && (committed_ & set_of(message)) == 0) {
      add(commit_logged, message, cast_.database, latest_commit_);
      return;
    }
    for (std::size_t group = 0; group < observed_.applied.size(); ++group) {
      if (is_to[group]) {
        add(applied_.size() > 1 ? effect_logged_in : effect_logged, message, cast_.database, latest_commit_, group);
      }
    }
  });
  return written;
}

std::optional<std::string> truth::mismatch_with_tables() try {
  std::optional<std::string> found;
  // A write may commit between the reading of the log and that of a table, so a mismatch must last.
  for (int looks = 0; looks == 0 || (found && looks < 5); ++looks) {
    if (found) {
      catch_up();
    }
    found.reset();
    for (auto each = tables_.begin(); each != tables_.end() && !found; ++each) {
      found = each->mismatch_with(lane_.database.rows_of(each->table()));
    }
  }
  return found;
} catch (const postgres::statement_error& failed) {
  return fmt::format("the lab cannot read an observed table: {}", failed.what());
}

void truth::note_outside_call(const std::string& request, bool acts) {
  const wire::message_set about = tokens_.tokens_in(request);
  (about != 0 ? has_outside_call_with_token_ : has_outside_call_without_token_) = true;
  for_each_message(about, [&](sim::message_id each) {
    // An undo takes back only what has been done; it does not cancel an action that is still on its way.
    int& standing = standing_actions_[each];
    add(acts ? facts::charged : (standing > 0 ? facts::refunded : undid_nothing), each, cast_.external, clock::now());
    standing = std::max(0, standing + (acts ? 1 : -1));
  });
}

void truth::note_set_aside(const std::set<std::string>& copying_queues) {
  for_each_message(parked() & owed(),
                   [this](sim::message_id each) { add(found_parked, each, cast_.database, clock::now()); });
  std::vector<wire::message_set> accounted = applied_;
  for (const std::string& queue : lane_.broker->unread_queues()) {
    for (const std::string& letter :
         copying_queues.contains(queue) ? std::vector<std::string>() : lane_.broker->drain(queue)) {
      // A letter does not say whose it is, so it accounts for one group.
      wire::message_set left = tokens_.tokens_in(letter) & committed_;
      for (std::size_t group = 0; group < accounted.size(); ++group) {
        const wire::message_set own = left & ~accounted[group];
        for_each_message(own, [&](sim::message_id each) { add(found_dead, each, cast_.broker, clock::now(), group); });
        accounted[group] |= own;
        left &= ~own;
      }
    }
  }
}

std::set<std::string> truth::unread_queues_with_healthy_messages() {
  std::set<std::string> found;
  const auto is_healthy = [this](const std::string& each) { return (tokens_.tokens_in(each) & healthy_) != 0; };
  for (const std::string& queue : lane_.broker->unread_queues()) {
    if (std::ranges::any_of(lane_.broker->drain(queue), is_healthy)) {
      found.insert(queue);
    }
  }
  return found;
}

wire::message_set truth::owed() const {
  wire::message_set missing = 0;
  std::ranges::for_each(applied_, [&](wire::message_set applied) { missing |= committed_ & ~applied; });
  return missing & healthy_;
}

wire::message_set truth::parked() {
  wire::message_set found = 0;
  for (const postgres::row& row :
       observed_.parked ? lane_.database.ask(observed_.parked).value_or(postgres::rows()) : postgres::rows()) {
    std::ranges::for_each(row, [&](const std::string& value) { found |= tokens_.tokens_in(value); });
  }
  return found & healthy_;
}

std::optional<backlog> truth::work_left() {
  // The broker first: a timer of its own may be what `pending` waits for.
  std::optional<backlog> unconsumed = lane_.broker->work_left();
  if (unconsumed && unconsumed->timer > sim::duration{}) {
    return unconsumed;
  }
  if (observed_.pending) {
    // A count, a truth value, or the rows themselves.
    const std::optional<postgres::rows> found = lane_.database.ask(observed_.pending);
    const bool is_one_value = found && found->size() == 1 && found->front().size() == 1;
    const std::string value = is_one_value ? found->front().front() : "";
    if (!found || (is_one_value ? value != "0" && value != "f" && !value.empty() : !found->empty())) {
      return backlog{"`pending` still gives " + (is_one_value ? value.substr(0, 40) : "rows")};
    }
  }
  return unconsumed;
}

std::vector<timed_event> truth::events() const {
  const std::scoped_lock lock(guard_);
  return events_;
}

std::vector<std::string> truth::evidence(sim::message_id message) const {
  std::vector<std::string> lines;
  if (const auto found = writes_.find(message); found != writes_.end()) {
    for (const auto& [table, count] : found->second) {
      const std::string_view usual_schema = "public.";
      lines.push_back(fmt::format("{}: {}", table.substr(table.starts_with(usual_schema) ? usual_schema.size() : 0),
                                  files::counted(static_cast<std::uint64_t>(count), "write")));
    }
  }
  return lines.empty() ? std::vector<std::string>{"no table has its token"} : lines;
}

}  // namespace outboxlab::live::drill
