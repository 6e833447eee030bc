#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <tuple>

#include "sim/core/labels.hpp"
#include "sim/search/shrink.hpp"

namespace outboxlab::sim {

/// A run's place in its search: the chunk, and the count of earlier runs in it.
using run_number = std::pair<std::uint64_t, std::uint64_t>;

/// The hash of something that a run did, with the times and the faults left out: either all that happened to one
/// message, in order, or how that was interleaved with what happened to the next message.
enum class behaviour : std::uint64_t {};

using behaviours = boost::container::small_vector<behaviour, 24>;

/// Reads the behaviours of runs. It tells nodes apart only by their roles.
class behaviour_reader {
 public:
  explicit behaviour_reader(const outline& system);

  [[nodiscard]] behaviours read(const plan& planned, const history& events) const;

 private:
  std::vector<name_id> roles_;
};

/// The behaviours that a search has seen. Adding and merging give the same corpus in any order.
struct corpus {
  struct entry {
    std::uint64_t runs = 0;
    std::uint64_t first_chunk = 0;
    /// The smallest plan that showed it.
    std::shared_ptr<const plan> smallest;
    run_number number;

    /// Smaller plans come first, and then those whose faults are over sooner.
    using order = std::tuple<plan_size, duration, run_number>;
    [[nodiscard]] order rank() const;
  };

  void add(const behaviours& seen, const plan& planned, run_number number);
  void merge(const corpus& other);

  /// Forgets the newest entries beyond `most`, to bound the memory of a long search. They are then new once more.
  void trim(std::size_t most);

  [[nodiscard]] bool knows_all(const behaviours& seen) const;
  /// How many were first seen in this chunk or later, those forgotten included.
  [[nodiscard]] std::uint64_t first_seen_from(std::uint64_t chunk) const;

  boost::unordered_flat_map<behaviour, entry> entries;
  /// How many entries `trim` has forgotten, by the chunk of the first of them.
  std::map<std::uint64_t, std::uint64_t> forgotten;
};

}  // namespace outboxlab::sim
