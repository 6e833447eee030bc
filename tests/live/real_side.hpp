#pragma once

#include "servers/process/addresses.hpp"
#include "tests/contract/suite/side.hpp"

namespace outboxlab::tests::contract {

bool servers_installed();

/// Throwaway servers, started at the first call and shared by all tests of this process.
const servers::addresses& shared_servers();

/// `shared_with_kafka` returns shared throwaway servers with Kafka as the broker. Check `kafka_installed` first.
bool kafka_installed();
const servers::addresses& shared_with_kafka();

/// The URL of a separate shared PostgreSQL server, for the tests that need no broker.
const std::string& shared_postgres();

std::unique_ptr<side> real_side(const design& config);

}  // namespace outboxlab::tests::contract
