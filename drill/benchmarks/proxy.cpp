#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <boost/uuid/random_generator.hpp>
#include <thread>

#include "bench/programs/floor.hpp"
#include "drill/protocols/postgres/codec.hpp"
#include "drill/runner/deployment.hpp"
#include "drill/sweep/plans.hpp"
#include "drill/sweep/sweep.hpp"
#include "servers/postgres/plain_connection.hpp"
#include "servers/postgres/server.hpp"

namespace outboxlab::drill {

namespace {

using namespace std::chrono_literals;
using bench::seconds_for;

void silently(const std::string& /*doing*/) {}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Measures a sweep of the Python example's single faults. Then measures the baseline runs, one at a time.
void example_sweep(benchmark::State& state) {
  const drill_file file = read_drill_file(OUTBOXLAB_DRILL_EXAMPLE, {});
  deployment programs(file, {}, usual_workers(file), silently);
  const auto began = clock::now();
  sweep_options options{.urgent = std::vector(programs.system().claims.size(), false),
                        .go_on = [](std::uint64_t /*done*/, std::uint64_t /*left*/) { return true; },
                        .on_finding =
                            [&](std::size_t /*claim*/, const sim::counterexample& /*found*/) {
                              state.counters["story_after_s"] =
                                  std::chrono::duration<double>(clock::now() - began).count();
                            }};
  options.urgent.front() = true;
  for ([[maybe_unused]] auto iteration : state) {
    state.counters["runs"] = static_cast<double>(sweep(file, programs, options).runs);
  }

  std::vector<double> whole;
  std::vector<double> own;
  while (whole.size() < 9) {
    run_result plain;
    whole.push_back(seconds_for([&] { plain = programs.try_plan(baseline_plans(file).at(1), run_purpose::test); }));
    own.push_back(whole.back() - std::chrono::duration<double>(plain.programs_time).count());
  }
  state.counters["baseline_run_s"] = median_of(whole);
  state.counters["labs_share_s"] = median_of(own);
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
  tracker messages(tokens);
  traffic_notes notes;
  asio::io_context io;
  const proxy between(io, address_of(login.host(), login.port()),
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

BENCHMARK(example_sweep)->Name("drill/example_sweep")->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(pgbench, simple, "simple")->Name("drill/pgbench/simple")->Iterations(3)->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(pgbench, prepared, "prepared")
    ->Name("drill/pgbench/prepared")
    ->Iterations(3)
    ->Unit(benchmark::kSecond);

}  // namespace

}  // namespace outboxlab::drill
