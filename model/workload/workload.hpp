#pragma once

#include "model/settings/common.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::model {

/// Makes the requests of plans, for any family.
struct workload {
  /// A kind of request other than the plain one: so many in each plan, or each request with a probability.
  struct special_kind {
    std::uint8_t kind;
    std::size_t count;
    double rate;
  };

  workload_config config;
  std::vector<sim::node_id> entry_nodes;
  std::uint32_t messages_per_request = 1;
  std::vector<special_kind> special_kinds;
  /// Gaps between requests that let one be dealt with before the next comes, shortest first.
  std::vector<sim::duration> lulls;
  /// The most ways that a request can go at one place, and how many such places there are.
  std::size_t ways = 1;
  std::size_t places_of_choice = 0;
  /// The sorts of message that a request can lead to, of which a special kind affects one.
  std::size_t sorts_of_message = 1;

  [[nodiscard]] std::vector<sim::request> draw(sim::random& rng) const;

  /// The same, with so many plain requests, or as many as fit.
  [[nodiscard]] std::vector<sim::request> draw(std::size_t plain_requests, sim::random& rng) const;
  /// Each request on the first key or a new one, at once or after a lull; each special kind ahead of a plain
  /// request; and a lone request for each short list of choices.
  [[nodiscard]] std::vector<std::vector<sim::request>> small(std::size_t most) const;

  /// As many requests as a plan may have, evenly spaced, with the keys in turn.
  [[nodiscard]] std::vector<sim::request> plain() const;

  /// The request at this position of a steady stream, with no time yet.
  [[nodiscard]] sim::request steady(std::size_t position, sim::random& rng) const;

  [[nodiscard]] sim::duration mean_gap() const;
  [[nodiscard]] std::size_t most_requests() const;
};

}  // namespace outboxlab::model
