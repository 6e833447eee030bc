#include "servers/kafka/frames.hpp"

#include <map>

#include "servers/wire/decompress.hpp"

namespace outboxlab::servers::kafka {
namespace {

constexpr std::size_t most_records = 100'000;

struct known_versions {
  int first_flexible;
  int newest;
};

/// The first flexible version and the newest version of each call, as of Kafka 4.1.
const std::map<kafka_api, known_versions>& known_calls() {
  using enum kafka_api;
  static const std::map<kafka_api, known_versions> calls{
      {produce, {9, 13}},          {fetch, {12, 18}},
      {metadata, {9, 13}},         {offset_commit, {8, 9}},
      {find_coordinator, {3, 6}},  {sync_group, {4, 5}},
      {api_versions, {3, 4}},      {end_txn, {3, 5}},
      {txn_offset_commit, {3, 5}}, {consumer_group_heartbeat, {0, 1}}};
  return calls;
}

std::uint64_t varint(wire::byte_reader& from) {
  std::uint64_t value = 0;
  for (std::uint64_t shift = 0, next = 0x80; (next & 0x80) != 0 && shift < 64; shift += 7) {
    next = from.number(1);
    value |= (next & 0x7f) << shift;
  }
  return value;
}

/// Reads a signed varint from a record. The lowest bit is the sign. A negative value means null, and is returned as 0.
std::uint64_t record_varint(wire::byte_reader& from) {
  const std::uint64_t value = varint(from);
  return value % 2 == 0 ? value / 2 : 0;
}

std::string_view sized(wire::byte_reader& from) { return from.bytes(record_varint(from)); }

record record_in(wire::byte_reader fields, std::uint64_t base_offset) {
  record found;
  fields.bytes(1);  // The record's attributes.
  varint(fields);   // The record's timestamp.
  found.offset = static_cast<std::int64_t>(base_offset + record_varint(fields));
  found.key = sized(fields);
  found.value = sized(fields);
  for (std::uint64_t left = record_varint(fields); left > 0 && !fields.rest().empty(); --left) {
    const std::string_view name = sized(fields);
    found.headers.emplace_back(name, sized(fields));
  }
  return found;
}

}  // namespace

std::optional<int> newest_version(kafka_api api) {
  const auto found = known_calls().find(api);
  return found != known_calls().end() ? std::optional(found->second.newest) : std::nullopt;
}

kafka_reader::kafka_reader(std::string_view bytes, kafka_api api, int version)
    : kafka_reader(bytes, version, newest_version(api) && version >= known_calls().at(api).first_flexible) {}

std::size_t kafka_reader::length(std::size_t plain_width) {
  if (flexible_) {
    return std::max<std::uint64_t>(varint(*this), 1) - 1;
  }
  const std::uint64_t value = number(plain_width);
  const bool is_null = value >> (8 * plain_width - 1) != 0;
  return is_null ? 0 : value;
}

void kafka_reader::skip_tags() {
  for (std::uint64_t left = flexible_ ? varint(*this) : 0; left > 0 && !rest().empty(); --left) {
    varint(*this);
    bytes(varint(*this));
  }
}

void kafka_reader::skip_strings() {
  for (std::size_t left = length(4); left > 0 && !rest().empty(); --left) {
    string();
  }
}

std::optional<std::vector<record>> records_in(std::string_view batches, std::vector<aborted_transaction> aborted) {
  constexpr std::uint64_t codec_bits = 7;
  constexpr std::uint64_t marker_bit = 32;
  std::vector<record> records;
  for (wire::byte_reader all(batches); !all.rest().empty();) {
    const std::uint64_t base_offset = all.number(8);
    const std::uint64_t length = all.number(4);
    wire::byte_reader batch(all.bytes(length));
    // A fetch may end in the middle of a batch.
    const bool is_whole = batch.rest().size() == length;
    batch.bytes(4);  // The leader's epoch.
    const std::uint64_t format = batch.number(1);
    batch.bytes(4);  // The checksum.
    const std::uint64_t attributes = batch.number(2);
    batch.bytes(20);  // The last offset, and timestamps.
    const std::uint64_t producer = batch.number(8);
    batch.bytes(10);  // The producer's epoch and sequence, and a count.
    const auto has_begun = [&](const aborted_transaction& each) {
      return each.producer == producer && each.first_offset <= base_offset;
    };
    if ((attributes & marker_bit) != 0) {
      std::erase_if(aborted, has_begun);
    } else if (is_whole && std::ranges::none_of(aborted, has_begun)) {
      const std::string plain = wire::decompress(static_cast<wire::compression>(attributes & codec_bits), batch.rest());
      if (format != 2 || plain.empty() != batch.rest().empty()) {
        return std::nullopt;
      }
      for (wire::byte_reader list(plain); !list.rest().empty() && records.size() < most_records;) {
        records.push_back(record_in(wire::byte_reader(sized(list)), base_offset));
      }
    }
  }
  return records;
}

}  // namespace outboxlab::servers::kafka
