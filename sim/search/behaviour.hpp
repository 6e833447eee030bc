#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <tuple>

#include "sim/core/labels.hpp"
#include "sim/search/shrink.hpp"

namespace outboxlab::sim {

/// Identifies a run within a search: its chunk, and the number of earlier runs in that chunk.
using run_number = std::pair<std::uint64_t, std::uint64_t>;

/// The hash of something that a run did, without times and faults. It covers either the events of one message, in
/// order, or the way in which those events interleave with the events of the next message.
enum class behaviour : std::uint64_t {};

using behaviours = boost::container::small_vector<behaviour, 24>;

/// What a run shows to a search that learns from it.
struct sightings {
  behaviours seen;
  /// The new kinds of site that the run has passed; see side_paths.hpp.
  behaviours new_sites;
};

/// For each node, the id of its role's name.
std::vector<name_id> role_ids(const outline& system);

/// Extracts the behaviours from a run's history. Nodes of the same role count as one.
class behaviour_reader {
 public:
  explicit behaviour_reader(const outline& system) : roles_(role_ids(system)) {}

  [[nodiscard]] behaviours read(const plan& planned, const history& events) const;

 private:
  std::vector<name_id> roles_;
};

/// The behaviours that a search has seen. Adding and merging give the same corpus in any order.
struct corpus {
  struct entry {
    std::uint64_t runs = 0;
    std::uint64_t first_chunk = 0;
    /// The smallest plan that showed this behaviour.
    std::shared_ptr<const plan> smallest;
    run_number number;

    /// Sorts entries: smaller plans first, then plans whose faults are shorter in total.
    using order = std::tuple<plan_size, duration, run_number>;
    [[nodiscard]] order rank() const;
  };

  void add(const behaviours& seen, const plan& planned, run_number number);
  void merge(const corpus& other);

  /// Forgets the newest entries beyond `most`, to bound memory use. A forgotten behaviour counts as new if seen again.
  void trim(std::size_t most);

  [[nodiscard]] bool knows_all(const behaviours& seen) const;
  /// How many behaviours were first seen in this chunk or later, including forgotten ones.
  [[nodiscard]] std::uint64_t first_seen_from(std::uint64_t chunk) const;

  boost::unordered_flat_map<behaviour, entry> entries;
  /// How many entries `trim` has forgotten. The key is the chunk of the oldest entry that a call of `trim` dropped.
  std::map<std::uint64_t, std::uint64_t> forgotten;
};

}  // namespace outboxlab::sim
