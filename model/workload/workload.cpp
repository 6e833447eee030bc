#include "model/workload/workload.hpp"

#include <cmath>

namespace outboxlab::model {
namespace {

using sim::to_id;

/// The kind of an ordinary request: 0, unless a special kind has a rate of 1.
std::uint8_t usual_kind(const workload& shape) {
  const auto certain = std::ranges::find(shape.special_kinds, 1.0, &workload::special_kind::rate);
  return certain != shape.special_kinds.end() ? certain->kind : 0;
}

sim::request plain_request(const workload& shape, std::size_t position) {
  return {.id = to_id<sim::message_id>(1 + position * shape.messages_per_request),
          .node = shape.entry_nodes[position % shape.entry_nodes.size()],
          .kind = usual_kind(shape),
          .messages = shape.messages_per_request};
}

sim::request drawn_request(const workload& shape, std::size_t position, std::size_t keys, sim::random& rng) {
  sim::request drawn = plain_request(shape, position);
  drawn.key = to_id<sim::key_id>(rng.chance(shape.config.hot_key) ? 0 : rng.below(keys));
  for (const workload::special_kind& each : shape.special_kinds) {
    if (rng.chance(each.rate)) {
      drawn.kind = each.kind;
    }
  }
  return drawn;
}

/// The special kind of the request at this position of a steady stream, if any. Kinds with a fixed count come first.
std::optional<std::uint8_t> counted_kind(const workload& shape, std::size_t position) {
  for (const workload::special_kind& each : shape.special_kinds) {
    if (position < each.count) {
      return each.kind;
    }
    position -= each.count;
  }
  return std::nullopt;
}

// Draws a number of requests: usually two or three, because most bugs need that, and sometimes `most`, to fill batches.
std::size_t draw_size(std::size_t most, sim::random& rng) {
  const std::uint64_t roll = rng.below(20);
  if (roll == 0) {
    return most;
  }
  if (roll < 3) {
    return 1 + rng.below(most);
  }
  return std::min<std::size_t>(most, roll < 5 ? 1 : 2 + rng.below(roll < 9 ? 4 : 2));
}

/// Picks which rules a request takes, and which of its messages its kind applies to. A single hop needs neither, and
/// must draw no random number here, or all later draws would change.
void draw_course(const workload& shape, sim::request& drawn, sim::random& rng) {
  if (shape.ways > 1) {
    std::vector<std::size_t> ways(1 + rng.below(std::min(shape.places_of_choice + 1, sim::choice_list::longest)));
    std::ranges::generate(ways, [&] { return 1 + rng.below(shape.ways); });
    drawn.choices = sim::choice_list(ways);
  }
  if (shape.sorts_of_message > 1 && drawn.kind != 0) {
    drawn.affects = static_cast<std::uint8_t>(rng.below(shape.sorts_of_message));
  }
}

/// The choice lists for small workloads. Some lists take the same way at every place. The other lists take the second
/// way at one place only, or from one place onwards.
std::vector<sim::choice_list> short_choice_lists(const workload& shape) {
  std::vector<sim::choice_list> lists;
  for (std::size_t way = 2; way <= shape.ways; ++way) {
    lists.emplace_back(std::vector{way});
  }
  for (std::size_t place = 1; place < std::min(shape.places_of_choice, sim::choice_list::longest - 1); ++place) {
    std::vector<std::size_t> ways(place, 1);
    ways.push_back(2);
    lists.emplace_back(ways);
    ways.end()[-2] = 2;
    ways.back() = 1;
    lists.emplace_back(ways);
  }
  return lists;
}

enum class pace : std::uint8_t { burst, steady, lulls, mixed };

sim::duration draw_gap(const workload& shape, pace style, sim::random& rng) {
  switch (style == pace::mixed ? static_cast<pace>(rng.below(3)) : style) {
    case pace::burst:
      return rng.chance(0.5) ? 0us : 100us * static_cast<int>(rng.below(10));
    case pace::steady:
      return std::chrono::round<std::chrono::microseconds>(shape.mean_gap() * static_cast<int>(rng.below(21)) / 10);
    default:
      return rng.chance(0.6) ? shape.lulls.front() : rng.pick(shape.lulls);
  }
}

}  // namespace

sim::duration workload::mean_gap() const {
  return sim::duration{std::llround(1e9 * messages_per_request / config.rate)};
}

std::size_t workload::most_requests() const { return std::max<std::size_t>(1, config.messages / messages_per_request); }

sim::request workload::steady(std::size_t position, sim::random& rng) const {
  sim::request made = drawn_request(*this, position, config.keys, rng);
  made.kind = counted_kind(*this, position).value_or(made.kind);
  return made;
}

std::vector<sim::request> workload::plain() const {
  std::vector<sim::request> requests;
  for (std::size_t position = 0; position < most_requests(); ++position) {
    sim::request& next = requests.emplace_back(plain_request(*this, position));
    next.at = mean_gap() * static_cast<int>(position);
    next.key = to_id<sim::key_id>(position % config.keys);
    for (const special_kind& each : special_kinds) {
      // Spread the kind evenly: with a rate of 0.1, every tenth request has it.
      const auto so_far = [&each](std::size_t count) {
        return std::floor(each.rate * static_cast<double>(count) + 1e-9);
      };
      next.kind = so_far(position + 1) > so_far(position) ? each.kind : next.kind;
    }
    next.kind = counted_kind(*this, position).value_or(next.kind);
  }
  return requests;
}

std::vector<sim::request> workload::draw(sim::random& rng) const { return draw(draw_size(most_requests(), rng), rng); }

std::vector<sim::request> workload::draw(std::size_t plain_requests, sim::random& rng) const {
  std::vector<std::uint8_t> counted;
  for (const special_kind& each : special_kinds) {
    counted.insert(counted.end(), each.count, each.kind);
  }
  const std::size_t size = std::min(most_requests(), plain_requests + counted.size());
  const std::size_t keys = rng.chance(0.35) ? 1 : rng.chance(0.5) ? config.keys : std::min<std::size_t>(config.keys, 2);
  const auto style = static_cast<pace>(rng.below(4));

  std::vector<sim::request> requests;
  for (std::size_t position = 0; position < size; ++position) {
    sim::request drawn = drawn_request(*this, position, keys, rng);
    drawn.at = position == 0 ? sim::instant{} : requests.back().at + draw_gap(*this, style, rng);
    if (rng.chance(0.2)) {
      drawn.node = rng.pick(entry_nodes);
    }
    if (rng.below(size - position) < counted.size()) {
      drawn.kind = counted.back();
      counted.pop_back();
    }
    draw_course(*this, drawn, rng);
    requests.push_back(drawn);
  }
  return requests;
}

std::vector<std::vector<sim::request>> workload::small(std::size_t most) const {
  most = std::min(most, most_requests());
  std::vector<std::vector<sim::request>> all{{plain_request(*this, 0)}};
  for (std::size_t index = 0; index < all.size() && all[index].size() < most; ++index) {
    const std::size_t new_key = sim::number(std::ranges::max(all[index], {}, &sim::request::key).key) + 1;
    for (const std::size_t key : {std::size_t{0}, new_key}) {
      for (const sim::duration gap : {sim::duration{}, lulls.front()}) {
        std::vector<sim::request> longer = all[index];
        longer.push_back(plain_request(*this, longer.size()));
        longer.back().key = to_id<sim::key_id>(key);
        longer.back().at = all[index].back().at + gap;
        if (key < config.keys) {
          all.push_back(std::move(longer));
        }
      }
    }
  }
  for (const special_kind& each : special_kinds) {
    if (each.count > 0 || each.rate > 0) {
      all.push_back(all[most > 1 ? 1 : 0]);
      all.back().front().kind = each.kind;
    }
  }
  for (const sim::choice_list& each : short_choice_lists(*this)) {
    all.push_back(all.front());
    all.back().front().choices = each;
  }
  return all;
}

}  // namespace outboxlab::model
