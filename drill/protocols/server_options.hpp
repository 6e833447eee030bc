#pragma once

#include "drill/protocols/protocol.hpp"

namespace outboxlab::drill {

using server_options = std::vector<std::pair<std::string, std::string>>;

/// Reads the key `settings`, a table of the server's own options. Throws `input_error`, also for a name in `reserved`.
server_options options_in(const server_settings& settings, const files::words& reserved);

/// Adds the key `settings`, with the options on a container's command line that `is_kept` accepts.
void add_settings(const compose_server& service, const std::function<bool(const std::string&)>& is_kept,
                  toml::table& keys);

/// Starts a server. If that fails, and the file gives `settings`, it throws an `input_error` that points to them.
void start_with_options(const server_settings& settings, const std::function<void()>& start);

}  // namespace outboxlab::drill
