#include "bench/load/sizing.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <thread>

#include "bench/load/requirement.hpp"
#include "files/input/input_error.hpp"
#include "files/input/spelling.hpp"
#include "scenarios/analysis/advice.hpp"
#include "scenarios/analysis/excusing.hpp"

namespace outboxlab::bench {
namespace {

using namespace std::chrono_literals;

struct axis {
  std::string path;
  std::vector<std::string> values;
};

/// Parses one `--vary` argument. A comma inside brackets is part of a list value, and does not separate values.
axis axis_from(const std::string& typed) {
  const std::string where = "--vary " + typed;
  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos) {
    throw files::input_error(where, "write table.key=A,B,C, such as relay.count=1,2,4");
  }
  files::words paths = files::names_of(model::outbox::outbox_family().settings, &model::setting::path);
  paths.insert(paths.end(), {"like", "broker.like"});
  // A setting of a system's service is not checked here. The scenario loader checks it.
  const std::string path = typed.substr(0, equals);
  axis read{
      path.starts_with("services.") ? path : std::string(paths[files::require_match("setting", path, paths, where)]),
      {""}};
  int depth = 0;
  for (const char letter : typed.substr(equals + 1)) {
    depth += (letter == '[' ? 1 : 0) - (letter == ']' ? 1 : 0);
    if (letter == ',' && depth == 0) {
      read.values.emplace_back();
    } else {
      read.values.back() += letter;
    }
  }
  return read;
}

std::vector<combination> combinations_of(const scenarios::source& base, const std::vector<std::string>& vary) {
  std::vector<axis> axes;
  std::size_t count = 1;
  for (const std::string& typed : vary) {
    axis next = axis_from(typed);
    if (std::ranges::count(axes, next.path, &axis::path) > 0) {
      throw files::input_error("--vary " + typed, next.path + " is varied twice; give all its values in one --vary");
    }
    count *= next.values.size();
    if (count > most_combinations) {
      throw files::input_error("--vary", fmt::format("makes more than {} combinations", most_combinations));
    }
    axes.push_back(std::move(next));
  }

  std::vector<combination> all;
  for (std::size_t index = 0; index < count; ++index) {
    scenarios::source varied = base;
    std::vector<std::string> typed;
    for (std::size_t stride = count; const auto& [path, values] : axes) {
      stride /= values.size();
      typed.push_back(values[index / stride % values.size()]);
      varied.overrides.push_back(path + "=" + typed.back());
    }
    combination& next = all.emplace_back(combination{load(std::move(varied)), {}});
    require_loadable(next.design);
    for (std::size_t each = 0; each < axes.size(); ++each) {
      const auto resolved = next.design.values.find(axes[each].path);
      next.set.emplace_back(axes[each].path, resolved != next.design.values.end() ? resolved->second : typed[each]);
    }
  }
  return all;
}

std::vector<stage_capacity> stages_limited_by_keys(const combination& one) {
  model::outbox::topology even = *outbox_of(one.design);
  auto& load = even.services.front().config.workload;
  if (load.has_key_per_request || (load.keys >= keys_of_a_real_load && load.hot_key == 0)) {
    return {};
  }
  load.keys = std::max(load.keys, keys_of_a_real_load);
  load.hot_key = 0;
  const double slow = std::max(one.capacity.bottleneck().messages_per_s, one.load.needed_per_s);
  std::vector<stage_capacity> limited = measure_capacities(even).stages;
  std::erase_if(limited, [&](const stage_capacity& faster) {
    constexpr double clear_gain = 1.5;
    return std::ranges::none_of(one.capacity.stages, [&](const stage_capacity& own) {
      return own.stage == faster.stage && own.messages_per_s <= slow &&
             faster.messages_per_s > clear_gain * own.messages_per_s;
    });
  });
  return limited;
}

bool evaluate(combination& one, const sizing_options& options, unsigned jobs, const std::atomic<bool>& stopped) {
  one.load = run_load(one.design, [&stopped] { return !stopped; });
  if (!one.load.complete) {
    return false;
  }
  one.capacity = measure_capacities(*outbox_of(one.design));
  std::ranges::copy(one.load.server_capacities, std::back_inserter(one.capacity.stages));
  // A stage can be slower alone on a backlog than under load. So raise its capacity to the measured throughput.
  for (stage_capacity& each : one.capacity.stages) {
    if (one.design.system->has_rules() || !each.stage.starts_with("consumer")) {
      each.messages_per_s = std::max(each.messages_per_s, one.load.throughput_per_s);
    }
  }
  one.limited_by_keys = stages_limited_by_keys(one);

  const sim::experiment tried =
      with_acceptances(one.design, one.design.experiment, scenarios::accepted_violations::hidden);
  const sim::search_result searched =
      search(tried, *guided_plans(tried, {.budget = {options.runs}, .seed = options.seed}),
             {.jobs = jobs, .go_on = [&stopped](const auto& /*so_far*/) { return !stopped; }});
  for (const std::size_t claim : wanted_claims(one.design)) {
    one.violates_claims |= searched.found.claims[claim].violated > 0;
    if (!searched.found.holds(claim) || has_committed_nothing(one.design, searched.found)) {
      one.broken_claims.push_back(one.design.family->claims[claim].name);
    }
  }
  return searched.complete;
}

/// The sort key for "cheapest": acceptable combinations first, then fewer nodes, then less database work.
auto cost_of(const combination& one) {
  return std::tuple(!one.acceptable(), one.design.model->working_nodes(), one.load.database_busy);
}

}  // namespace

double combination::headroom() const {
  return capacity.bottleneck().messages_per_s / std::max(load.needed_per_s, 1e-3);
}

std::vector<std::string> combination::short_stages() const {
  std::vector<std::string> names;
  for (const stage_capacity& each : capacity.stages) {
    names.insert(names.end(), each.messages_per_s < load.needed_per_s ? 1 : 0, each.stage);
  }
  return names;
}

std::optional<sim::duration> combination::shortest_safe_lease() const {
  using enum model::outbox::coordination_kind;
  if (capacity.longest_batch == 0s) {
    return std::nullopt;
  }
  sim::duration overhead{};
  for (const model::outbox::topology whole = *outbox_of(design);
       const model::outbox::placed_service& each : whole.services) {
    // A lease on shards must also cover the poll interval, the call that renews the lease, and the fetch.
    const model::outbox::design& config = each.config;
    const bool on_shards = config.relay.coordination == leader || config.relay.coordination == partition;
    const sim::duration statement = 2 * config.costs.network + config.costs.statement + config.costs.commit;
    overhead = std::max(overhead, on_shards ? config.relay.poll + 3 * statement : statement);
  }
  return capacity.longest_batch + overhead;
}

sizing run_sizing(const scenarios::source& base, const sizing_options& options) {
  const std::vector<requirement> required(options.require.begin(), options.require.end());
  std::vector<combination> all = combinations_of(base, options.vary);

  const unsigned cores = options.jobs > 0 ? options.jobs : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::future<void>> workers(std::min<std::size_t>(cores, all.size()));
  std::vector<char> finished(all.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> stopped = false;
  std::ranges::generate(workers, [&, jobs = cores / static_cast<unsigned>(workers.size())] {
    return std::async(std::launch::async, [&, jobs] {
      for (std::size_t index = next++; index < all.size() && !stopped; index = next++, ++done) {
        finished[index] = static_cast<char>(evaluate(all[index], options, jobs, stopped));
      }
    });
  });
  for (auto& worker : workers) {
    while (worker.wait_for(100ms) != std::future_status::ready) {
      stopped = stopped || (options.go_on && !options.go_on(done, all.size()));
    }
    worker.get();
  }

  sizing result{{}, !stopped};
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (finished[index] != 0) {
      combination& kept = result.combinations.emplace_back(std::move(all[index]));
      for (const requirement& each : required) {
        result.limits[each.figure_name()] = each.bound();
        if (!each.met_by(kept) || !kept.short_stages().empty()) {
          kept.unmet.push_back(each.text());
        }
      }
    }
  }
  if (!required.empty() && !result.combinations.empty()) {
    combination& best = *std::ranges::min_element(result.combinations, {}, cost_of);
    best.cheapest = best.acceptable();
  }
  return result;
}

std::string costs_provenance(const scenarios::scenario& subject) {
  if (std::get<bool>(subject.values.at("costs.measured"))) {
    return "The scenario says that its [costs] were measured.";
  }
  const bool any_given = std::ranges::any_of(subject.explicit_settings,
                                             [](const std::string& path) { return path.starts_with("costs."); });
  return any_given ? "The [costs] were not measured: they are the scenario's own estimates, and defaults."
                   : "The [costs] were not measured: they are the defaults, guesses for a fast local network.";
}

}  // namespace outboxlab::bench
