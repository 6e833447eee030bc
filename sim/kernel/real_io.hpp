#pragma once

#include <boost/asio/execution_context.hpp>

namespace outboxlab::sim {

/// Makes a real timer or socket on this context throw `misuse`. It would otherwise start a thread, and fire on wall
/// time.
void forbid_real_io(boost::asio::execution_context& context);

}  // namespace outboxlab::sim
