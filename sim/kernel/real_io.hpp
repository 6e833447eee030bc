#pragma once

#include <boost/asio/execution_context.hpp>

namespace outboxlab::sim {

/// Makes a real Asio timer or socket on this context throw `misuse`, as it would start a thread and use real time.
void forbid_real_io(boost::asio::execution_context& context);

}  // namespace outboxlab::sim
