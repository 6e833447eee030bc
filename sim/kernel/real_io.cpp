// The one file that uses Asio's private scheduler, whose constructor differs between versions.

#include "sim/kernel/real_io.hpp"

#include <boost/asio/detail/scheduler.hpp>

#include "sim/core/misuse.hpp"

namespace outboxlab::sim {
namespace {

namespace detail = boost::asio::detail;

detail::scheduler_task* refuse(boost::asio::execution_context& /*context*/) {
  throw misuse("it makes a real Asio timer or socket; wait with host.sleep, and talk through the ports or a channel");
}

template <class Scheduler>
void add_scheduler_without_thread(boost::asio::execution_context& context) {
  if constexpr (std::is_constructible_v<Scheduler, boost::asio::execution_context&, int, bool, decltype(&refuse)>) {
    boost::asio::make_service<Scheduler>(context, 1, false, &refuse);
  } else {
    boost::asio::make_service<Scheduler>(context, false, &refuse);
  }
}

}  // namespace

void forbid_real_io(boost::asio::execution_context& context) {
  add_scheduler_without_thread<detail::scheduler>(context);
}

}  // namespace outboxlab::sim
