#pragma once

#include <cstdint>
#include <string_view>

namespace outboxlab::sim {

/// A name's hash, which is cheap to compare and the same in every build and process.
enum class name_id : std::uint64_t {};

/// 64-bit FNV-1a. Equal names in different scopes get different ids.
constexpr name_id id_of_name(std::string_view name, name_id scope = name_id{0xcbf29ce484222325}) {
  auto hash = static_cast<std::uint64_t>(scope);
  for (const char letter : name) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return name_id{hash};
}

}  // namespace outboxlab::sim
