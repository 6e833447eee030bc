#include "drill/proxy/proxy.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <boost/uuid/random_generator.hpp>
#include <thread>

#include "drill/protocols/postgres/codec.hpp"
#include "drill/tracking/token_tracker.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::drill {

namespace {

void silently(const std::string& /*doing*/) {}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Runs pgbench. Returns the transactions per second that it reports, or 0 if it reports none.
double run_pgbench(const std::string& arguments) {
  const auto [exit_code, log] = servers::run_command(
      servers::in_shell((servers::postgres_server::programs() / "pgbench").string() + " " + arguments, "/", {}), [] {});
  if (exit_code != 0) {
    throw std::runtime_error("pgbench has failed: " + log);
  }
  const std::size_t rate = log.find("tps = ");
  return rate != std::string::npos ? std::stod(log.substr(rate + 6)) : 0;
}

/// Runs pgbench's default load on four connections. The runs alternate between a direct connection and a proxy that
/// looks for three tokens.
void pgbench(benchmark::State& state, const char* protocol) {
  const servers::postgres_server server(silently);
  const servers::postgres::plain_connection login(server.url());
  const std::array<boost::uuids::uuid, 3> ids{boost::uuids::random_generator()(), boost::uuids::random_generator()(),
                                              boost::uuids::random_generator()()};
  token_book tokens(ids);
  token_tracker messages(tokens);
  traffic_notes notes;
  asio::io_context io;
  const proxy between(io, [address = address_of(login.host(), login.port())] { return destination{address}; },
                      {[&] { return postgres::make_codec(messages, notes); }});
  const std::jthread proxying([&io](const std::stop_token& stop) {
    const std::stop_callback ending(stop, [&io] { io.stop(); });
    io.run();
  });

  run_pgbench("--initialize --scale 4 " + server.url());
  // Turn off synchronous commit, as waiting for the disk would hide the proxy's cost.
  const std::string load =
      fmt::format("--protocol {} --client 4 --time 3 '{}?options=-csynchronous_commit%3Doff", protocol, server.url());
  std::vector<double> direct;
  std::vector<double> ratios;
  for ([[maybe_unused]] auto iteration : state) {
    direct.push_back(run_pgbench(load + "'"));
    ratios.push_back(run_pgbench(fmt::format("{}&port={}'", load, between.port())) / direct.back());
  }
  state.counters["direct_tps"] = median_of(direct);
  state.counters["proxied_share"] = median_of(ratios);
}

BENCHMARK_CAPTURE(pgbench, simple, "simple")->Name("drill/pgbench/simple")->Iterations(3)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(pgbench, prepared, "prepared")
    ->Name("drill/pgbench/prepared")
    ->Iterations(3)
    ->Unit(benchmark::kSecond);

}  // namespace

}  // namespace outboxlab::drill
