#pragma once

#include "drill/protocols/protocol.hpp"

namespace outboxlab::drill::postgres {

/// One PostgreSQL server, on which each worker gets a database of its own.
std::unique_ptr<server> make_shared_server(const server_settings& settings);

/// A throwaway PostgreSQL server for each worker, with the application's own user and databases.
std::unique_ptr<server> make_server_per_worker(const server_settings& settings);

/// Throws `input_error` if the lab cannot start a throwaway server.
void require_installed();

}  // namespace outboxlab::drill::postgres
