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

/// The result of a call that succeeds and returns no data.
struct done {};

/// A call's value, or its failure. Failures are not thrown, because one exception costs as much as thirty calls.
template <class Value>
using result = boost::system::result<Value, failure>;

}  // namespace outboxlab::sim
