#include "audit/subscriptions.hpp"

#include <fmt/format.h>

#include <numeric>

namespace outboxlab::audit {

namespace {

using model::outbox::ledger;

/// Merges the unnamed group with the only named group, because a consumer may log its group only when it subscribes. If
/// the log has named groups but they cannot be merged, this adds a warning.
void reconcile_unnamed_group(logged_history& log, ledger& books) {
  const auto unnamed = std::ranges::find(log.names.groups, unnamed_group);
  if (unnamed == log.names.groups.end() || log.names.groups.size() == 1) {
    return;
  }
  const std::uint64_t bit = std::uint64_t{1} << (unnamed - log.names.groups.begin());
  const bool only_unnamed_works = std::ranges::none_of(
      books.accounts, [bit](const ledger::account& each) { return ((each.applied | each.dead_lettered) & ~bit) != 0; });
  const auto is_logged = [](const std::string& name) { return name != silent_group; };
  const auto logged = std::ranges::count_if(log.names.groups, is_logged);
  if (only_unnamed_works && logged == 2) {
    books.groups &= ~std::uint64_t{3} | bit;
  } else if (logged > 1) {
    log.warnings.emplace_back(
        "some effects name no group, and count as a group of their own; if they have it under another name, add "
        "--field group=NAME for each name");
  }
}

}  // namespace

void assign_readers(logged_history& log, ledger& books) {
  reconcile_unnamed_group(log, books);
  std::vector<std::uint64_t> readers(log.topics.size());
  std::set<std::uint16_t> written;
  for (ledger::account& each : books.accounts) {
    each.topic = log.topic_of[number(each.id)];
    readers[each.topic] |= each.applied | each.ignored | each.dead_lettered;
    if (each.committed && each.topic != 0) {
      written.insert(each.topic);
    }
  }
  if (written.empty() || (written.size() == 1 && std::ranges::all_of(log.subscriptions, [&](const auto& each) {
                            return written.contains(each.first);
                          }))) {
    return;
  }
  for (const auto& [topic, group] : log.subscriptions) {
    readers[topic] |= (std::uint64_t{1} << group) & books.groups;
  }
  const std::uint64_t reading_any =
      std::accumulate(readers.begin() + 1, readers.end(), std::uint64_t{0}, std::bit_or());
  std::ranges::for_each(readers, [&](std::uint64_t& each) { each |= books.groups & ~reading_any; });
  readers.front() = books.groups;
  if (const auto unread =
          std::ranges::find(written, std::uint64_t{0}, [&readers](std::uint16_t each) { return readers[each]; });
      unread != written.end()) {
    log.inconclusive_reasons.push_back(fmt::format(
        R"(no group has consumed from the topic {0:?}, so its messages may all be lost; say who should, with a line )"
        R"({{"event":"subscribed","group":"NAME","topic":{0:?}}}, or leave its lines out)",
        log.topics[*unread]));
  }
  books.readers = std::move(readers);
}

}  // namespace outboxlab::audit
