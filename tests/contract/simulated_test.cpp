#include "tests/contract/suite/ports.hpp"

namespace outboxlab::tests::contract {

INSTANTIATE_TEST_SUITE_P(Simulated, Ports, testing::Values(simulated_side));
INSTANTIATE_TEST_SUITE_P(Simulated, LogPorts, testing::Values(simulated_side));

}  // namespace outboxlab::tests::contract
