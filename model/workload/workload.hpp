#pragma once

#include "model/settings/common.hpp"
#include "sim/core/random.hpp"

namespace outboxlab::model {

/// Makes the requests of plans, for any family.
struct workload {
  /// A kind of request other than the ordinary kind. Either each plan has `count` such requests, or each request has
  /// this kind with the probability `rate`.
  struct special_kind {
    std::uint8_t kind;
    std::size_t count;
    double rate;
  };

  workload_config config;
  std::vector<sim::node_id> entry_nodes;
  std::uint32_t messages_per_request = 1;
  std::vector<special_kind> special_kinds;
  /// Gaps between requests that are long enough for one to finish before the next comes, shortest first.
  std::vector<sim::duration> lulls;
  /// The most alternatives that a request has at one place of choice, and how many such places there are.
  std::size_t ways = 1;
  std::size_t places_of_choice = 0;
  /// How many types of message a request can lead to. A special kind of request affects one of them.
  std::size_t sorts_of_message = 1;

  [[nodiscard]] std::vector<sim::request> draw(sim::random& rng) const;

  /// Draws a random workload with this many ordinary requests, or as many as fit.
  [[nodiscard]] std::vector<sim::request> draw(std::size_t plain_requests, sim::random& rng) const;
  /// Lists the workloads of at most `most` requests. Each request uses the first key or a new key, and comes at once or
  /// after a lull. For each special kind, adds a workload that starts with that kind. For each short list of choices,
  /// adds a workload of one request.
  [[nodiscard]] std::vector<std::vector<sim::request>> small(std::size_t most) const;

  /// A regular workload: as many requests as a plan may have, evenly spaced, with the keys in turn.
  [[nodiscard]] std::vector<sim::request> plain() const;

  /// Draws the request at this position of a steady stream. Its time is not set.
  [[nodiscard]] sim::request steady(std::size_t position, sim::random& rng) const;

  [[nodiscard]] sim::duration mean_gap() const;
  [[nodiscard]] std::size_t most_requests() const;
};

}  // namespace outboxlab::model
