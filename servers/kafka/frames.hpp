#pragma once

#include <optional>

#include "servers/kafka/record.hpp"
#include "servers/wire/byte_reader.hpp"

namespace outboxlab::servers::kafka {

/// The Kafka calls that the lab parses, with their API keys.
enum class kafka_api : std::uint16_t {
  produce = 0,
  fetch = 1,
  metadata = 3,
  offset_commit = 8,
  find_coordinator = 10,
  sync_group = 14,
  api_versions = 18,
  end_txn = 26,
  txn_offset_commit = 28,
  consumer_group_heartbeat = 68
};

/// The newest version of a call that the lab can parse; nullopt for a call that it does not parse.
std::optional<int> newest_version(kafka_api api);

/// Reads the fields of a request or a reply. Kafka calls the newer versions of each call "flexible". In those versions,
/// lengths are varints and each structure ends with tagged fields.
class kafka_reader : public wire::byte_reader {
 public:
  kafka_reader(std::string_view bytes, kafka_api api, int version);
  /// Makes a reader for a flexible version of any call, including calls that `kafka_api` does not list.
  static kafka_reader flexible(std::string_view bytes) { return {bytes, 0, true}; }

  [[nodiscard]] int version() const { return version_; }
  [[nodiscard]] bool is_flexible() const { return flexible_; }

  /// Skips a field of `width` bytes that exists from version `since` on.
  void skip(std::size_t width, int since = 0) { bytes(version_ >= since ? width : 0); }
  void skip_tags();
  void skip_strings();
  /// Reads an array of four-byte numbers, and returns its raw bytes.
  std::string_view numbers() { return bytes(4 * length(4)); }

  /// `string` and `blob` read a length-prefixed field. They return an empty view for a null field.
  std::string_view string(int since = 0) { return bytes(version_ >= since ? length(2) : 0); }
  std::string_view blob() { return bytes(length(4)); }

  /// Calls `read` for each structure of an array, and then skips the structure's tagged fields.
  template <class Read>
  void each(Read read) {
    for (std::size_t left = length(4); left > 0 && !rest().empty(); --left) {
      read();
      skip_tags();
    }
  }

 private:
  kafka_reader(std::string_view bytes, int version, bool is_flexible)
      : byte_reader(bytes), version_(version), flexible_(is_flexible) {}

  std::size_t length(std::size_t plain_width);

  int version_;
  bool flexible_;
};

struct aborted_transaction {
  std::uint64_t producer;
  std::uint64_t first_offset;
};

/// Parses a sequence of record batches. It skips an incomplete batch, transaction markers and aborted records, and does
/// not set a record's topic or partition. Returns nullopt if a batch cannot be read.
std::optional<std::vector<record>> records_in(std::string_view batches, std::vector<aborted_transaction> aborted = {});

}  // namespace outboxlab::servers::kafka
