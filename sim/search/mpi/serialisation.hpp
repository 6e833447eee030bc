#pragma once

// Enables cereal's UserDataAdapter, which hands `known_names` to the functions below.
#define CEREAL_FUTURE_EXPERIMENTAL

#include <cereal/archives/adapters.hpp>
#include <cereal/archives/binary.hpp>
#include <cereal/types/chrono.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "sim/search/search.hpp"

/// Serialises the data that the processes of an MPI job exchange. They run the same build, so the format may change.
namespace outboxlab::sim {

/// The points and the kinds of fault that a plan may name.
struct known_names {
  std::vector<const point*> points;
  std::vector<const fault_kind*> kinds;
};

/// Serialises a pointer as the name of what it points to.
template <class Archive, class Named>
void serialize_by_name(Archive& archive, const Named*& pointer, std::vector<const Named*> known_names::*among) {
  std::string name(pointer != nullptr ? pointer->name : "");
  archive(name);
  if constexpr (Archive::is_loading::value) {
    const std::vector<const Named*>& known = cereal::get_user_data<known_names>(archive).*among;
    const auto found = std::ranges::find(known, name, &Named::name);
    pointer = found != known.end() ? *found : nullptr;
  }
}

template <class Archive>
void serialize(Archive& archive, fault& value) {
  serialize_by_name(archive, value.kind, &known_names::kinds);
  serialize_by_name(archive, value.at, &known_names::points);
  archive(value.time, value.node, value.message, value.nth, value.target, value.length, value.scripted);
}

template <class Archive>
void serialize(Archive& archive, request& value) {
  archive(value.id, value.at, value.node, value.key, value.kind, value.messages, value.choices, value.affects);
}

template <class Archive>
void serialize(Archive& archive, plan& value) {
  archive(value.requests, value.faults);
}

template <class Archive>
void serialize(Archive& archive, tally::witness& value) {
  archive(value.planned, value.number);
}

template <class Archive>
void serialize(Archive& archive, corpus::entry& value) {
  auto smallest = std::const_pointer_cast<plan>(value.smallest);
  archive(value.runs, value.first_chunk, smallest, value.number);
  value.smallest = smallest;
}

template <class Archive>
void serialize(Archive& archive, tally::claim_tally& value) {
  archive(value.violated, value.inconclusive, value.witnesses);
}

template <class Archive>
void serialize(Archive& archive, search_result& value) {
  tally& found = value.found;
  std::vector<name_id> reached(found.reached.begin(), found.reached.end());
  archive(value.complete, found.runs, found.tasks_run, found.claims, reached, found.seen.entries,
          found.new_sites.entries, found.script_fired);
  found.reached.insert(reached.begin(), reached.end());
}

template <class Value>
std::string to_bytes(const Value& value) {
  std::ostringstream out;
  cereal::BinaryOutputArchive{out}(value);
  return out.str();
}

template <class Value>
void from_bytes(const std::string& bytes, Value& into, known_names names = {}) {
  std::istringstream in(bytes);
  cereal::UserDataAdapter<known_names, cereal::BinaryInputArchive>{names, in}(into);
}

}  // namespace outboxlab::sim
