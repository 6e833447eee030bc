#pragma once

#include <boost/system/result.hpp>
#include <cstdint>
#include <stdexcept>

namespace outboxlab::sim {

/// Why a call gave no answer. After a timeout or an error, the server may or may not have done the work.
enum class failure : std::uint8_t { timeout, error, refused };

/// Boost calls this when the value of a failed call is read.
[[noreturn]] inline void throw_exception_from_error(failure /*why*/, const boost::source_location& /*where*/) {
  throw std::logic_error("the call has failed, and has no value");
}

/// The answer of a call that has nothing else to say.
struct done {};

/// Failures are values: a thrown exception costs as much as thirty calls.
template <class Value>
using result = boost::system::result<Value, failure>;

}  // namespace outboxlab::sim
