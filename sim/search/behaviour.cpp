#include "sim/search/behaviour.hpp"

#include <array>
#include <bit>
#include <boost/container/flat_map.hpp>

namespace outboxlab::sim {
namespace {

/// Messages whose ids differ by a multiple of this share one track. That happens only in the largest workloads.
constexpr std::size_t slots = 64;

struct message_track {
  bool present = false;
  key_id key{};
  std::uint64_t alone = 0;
  std::uint64_t with_next = 0;
  /// The kinds of event that have occurred at least once, and at least twice. A kind's hash selects its bit.
  std::uint64_t once = 0;
  std::uint64_t twice = 0;
};

void mix(std::uint64_t& hash, std::uint64_t value) { hash = (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15; }

void note(corpus::entry& known, const corpus::entry& seen) {
  known.runs += seen.runs;
  known.first_chunk = std::min(known.first_chunk, seen.first_chunk);
  if (seen.rank() < known.rank()) {
    known.smallest = seen.smallest;
    known.number = seen.number;
  }
}

}  // namespace

std::vector<name_id> role_ids(const outline& system) {
  std::vector<name_id> roles;
  std::ranges::transform(system.nodes, std::back_inserter(roles),
                         [](const std::string& node) { return id_of_name(role_of(node)); });
  return roles;
}

behaviours behaviour_reader::read(const plan& planned, const history& events) const {
  std::array<message_track, slots> tracks{};
  for (const request& each : planned.requests) {
    for (std::size_t id = number(each.id); id < number(each.id) + each.messages; ++id) {
      tracks[id % slots] = {.present = true, .key = each.key};
    }
  }
  // The tracks of derived messages, keyed by serial number and then by slot in `tracks`.
  boost::container::flat_map<std::size_t, message_track> derived;
  const auto track_of = [&](std::size_t serial, std::size_t id) -> message_track& {
    return serial == 0 ? tracks[id % slots] : derived[serial * slots + id % slots];
  };
  for (const event& each : events) {
    message_track& own = track_of(serial_of(each.message), number(each.message));
    const std::uint64_t what = number(each.kind->id) ^ (number(roles_[number(each.node)]) + each.group);
    const std::uint64_t bit = std::uint64_t{1} << (what >> 58);
    // Count each kind of event at most twice, because a third retry shows no more than the second did.
    if (each.message == message_id::none || each.is(events::fault) || (own.twice & bit) != 0) {
      continue;
    }
    own.twice |= std::exchange(own.once, own.once | bit) & bit;
    mix(own.alone, what);
    if (each.kind->matters == weight::notable) {
      mix(own.with_next, what);
      mix(track_of(serial_of(each.message), number(each.message) - 1).with_next, ~what);
    }
  }

  behaviours seen;
  const auto add = [&](std::size_t slot, const message_track& own) {
    const message_track& request = tracks[slot % slots];
    const message_track& next = tracks[(slot + 1) % slots];
    const std::uint64_t serial = slot / slots << 2;
    if (request.present) {
      seen.push_back(behaviour{own.alone + serial});
    }
    if (request.present && next.present) {
      seen.push_back(behaviour{own.with_next + serial + (request.key == next.key ? 1U : 2U)});
    }
  };
  for (std::size_t slot = 0; slot < slots; ++slot) {
    add(slot, tracks[slot]);
  }
  for (const auto& [slot, own] : derived) {
    add(slot, own);
  }
  std::ranges::sort(seen);
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
  return seen;
}

corpus::entry::order corpus::entry::rank() const {
  duration total{};
  for (const fault& each : smallest->faults) {
    total += each.length;
  }
  return {plan_size(*smallest), total, number};
}

void corpus::add(const behaviours& seen, const plan& planned, run_number number) {
  const entry found{1, number.first, seen.empty() ? nullptr : std::make_shared<const plan>(planned), number};
  for (const behaviour each : seen) {
    if (const auto [known, fresh] = entries.try_emplace(each, found); !fresh) {
      note(known->second, found);
    }
  }
}

void corpus::merge(const corpus& other) {
  for (const auto& [each, found] : other.entries) {
    if (const auto [known, fresh] = entries.try_emplace(each, found); !fresh) {
      note(known->second, found);
    }
  }
}

void corpus::trim(std::size_t most) {
  if (entries.size() <= most) {
    return;
  }
  std::vector<std::pair<std::uint64_t, behaviour>> by_age;
  by_age.reserve(entries.size());
  for (const auto& [each, known] : entries) {
    by_age.emplace_back(known.first_chunk, each);
  }
  std::ranges::sort(by_age);
  forgotten[by_age[most].first] += by_age.size() - most;
  std::ranges::for_each(std::span(by_age).subspan(most), [this](const auto& each) { entries.erase(each.second); });
}

bool corpus::knows_all(const behaviours& seen) const {
  return std::ranges::all_of(seen, [this](behaviour each) { return entries.contains(each); });
}

std::uint64_t corpus::first_seen_from(std::uint64_t chunk) const {
  auto count = static_cast<std::uint64_t>(
      std::ranges::count_if(entries, [chunk](const auto& each) { return each.second.first_chunk >= chunk; }));
  std::for_each(forgotten.lower_bound(chunk), forgotten.end(), [&count](const auto& each) { count += each.second; });
  return count;
}

}  // namespace outboxlab::sim
