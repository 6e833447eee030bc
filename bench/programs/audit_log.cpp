// Benchmarks the time and peak memory of `outboxlab audit` on a long history, run as a user runs it.

#include <fmt/os.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>

#include "bench/programs/floor.hpp"

namespace outboxlab::bench {
namespace {

/// Writes the logs of three services one after the other, so that the audit must sort them.
void write_history(const std::filesystem::path& path, std::int64_t events) {
  auto out = fmt::output_file(path.string());
  int service = 0;
  for (const char* event : {"committed", "published", "applied"}) {
    for (std::int64_t id = 0; id < events / 3; ++id) {
      out.print(
          R"({{"time":"2026-01-01T00:{:02}:{:02}.{:03}{}00Z","event":"{}","message":"7c9e6679-7425-40de-944b-{:012}",)"
          R"("key":"order-{}","group":"billing","level":"info"}})"
          "\n",
          id / 60'000, id / 1000 % 60, id % 1000, service, event, id, id / 3);
    }
    ++service;
  }
  out.print("{{\"event\":\"end\"}}\n");
}

void audit_history(benchmark::State& state) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("outboxlab-history-{}.jsonl", ::getpid());
  write_history(path, state.range(0));
  const std::string command = fmt::format("'{}' audit '{}' >/dev/null", OUTBOXLAB_PROGRAM, path.string());
  measure(state, static_cast<double>(state.range(0)), [&] {
    if (std::system(command.c_str()) != 0) {  // NOLINT(concurrency-mt-unsafe): one thread
      state.SkipWithError("the audit did not pass");
    }
  });
  rusage used{};
  ::getrusage(RUSAGE_CHILDREN, &used);
  state.counters["largest_child_MB"] = static_cast<double>(used.ru_maxrss) / 1024;
  std::filesystem::remove(path);
}

BENCHMARK(audit_history)->Arg(250'000)->Arg(1'000'000)->UseManualTime()->Iterations(3)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace outboxlab::bench
