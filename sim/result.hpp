#pragma once

#include <boost/system/result.hpp>
#include <cstdint>

namespace outboxlab::sim {

/// Why a call gave no answer. After a timeout or an error, the server may or may not have done the work.
enum class failure : std::uint8_t { timeout, error, refused };

/// The answer of a call that has nothing else to say.
struct done {};

/// Failures are values: a thrown exception costs as much as thirty calls.
template <class Value>
using result = boost::system::result<Value, failure>;

}  // namespace outboxlab::sim
