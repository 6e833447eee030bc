// The build uses this file in place of the folder `tracing` on processors other than x86-64.

#include <stdexcept>

#include "drill/sandbox/virtual_clock.hpp"

namespace outboxlab::drill {

std::optional<std::string> obstacle_to_virtual_clock() { return "the virtual clock needs an x86-64 processor"; }

std::unique_ptr<worker_clock> make_virtual_clock(sim::duration /*longest_jump*/) {
  throw std::logic_error(*obstacle_to_virtual_clock());
}

}  // namespace outboxlab::drill
