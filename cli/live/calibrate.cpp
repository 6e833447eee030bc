#include <fmt/format.h>

#include "cli/live/with_servers.hpp"
#include "live/calibrate/calibration.hpp"
#include "model/families/outbox/family.hpp"
#include "reports/json.hpp"

namespace outboxlab::cli {
namespace {

std::vector<std::pair<std::string, std::string>> costs_of(const live::calibration& found) {
  const auto text = [](std::chrono::duration<double, std::micro> cost) { return fmt::format("{}us", cost.count()); };
  const model::outbox::outbox_costs& costs = found.fitted.costs;
  return {{"network", text(costs.network)}, {"statement", text(costs.statement)},
          {"row", text(costs.row)},         {"commit", text(costs.commit)},
          {"publish", text(costs.publish)}, {"batched_publish", text(costs.batched_publish)}};
}

std::string_view coordination_of(const live::trial& tried) {
  const model::setting& declared = *find_setting(model::outbox::outbox_family().settings, "relay.coordination");
  return declared.choices[sim::number(tried.relays.coordination)];
}

reports::json calibration_json(const live::calibration& found) {
  reports::json line = reports::json_line();
  for (const auto& [name, cost] : costs_of(found)) {
    line["set"]["costs." + name] = cost;
  }
  line["set"].update({{"costs.measured", true}, {"broker.connections", found.fitted.broker.connections}});
  for (const live::trial& each : found.trials) {
    line["trials"].push_back({{"set",
                               {{"relay.count", each.relays.count},
                                {"relay.coordination", coordination_of(each)},
                                {"relay.batch", each.relays.batch},
                                {"relay.in_flight", each.relays.publisher.in_flight}}},
                              {"predicted_per_s", each.predicted_per_s},
                              {"measured_per_s", each.median_per_s()},
                              {"rounds_per_s", each.measured_per_s}});
  }
  return line;
}

/// Prints the results as valid TOML, so that they can be pasted into a scenario.
void print_calibration(const live::calibration& found) {
  fmt::print("[costs]\n");
  for (const auto& [name, cost] : costs_of(found)) {
    fmt::print("{} = \"{}\"\n", name, cost);
  }
  fmt::print("measured = true\n\n# Under [broker]: connections = {}\n", found.fitted.broker.connections);
  fmt::print("#\n# Messages a second, as the model predicts from these costs, and as measured on a real backlog:\n#\n");
  fmt::print("#   relays  coordination  batch  in flight  predicted  measured  error  range of the rounds\n");
  for (const live::trial& each : found.trials) {
    fmt::print("#   {:>6}  {:<12}  {:>5}  {:>9}  {:>9.0f}  {:>8.0f}  {:>+4.0f}%  {:.0f} to {:.0f}\n", each.relays.count,
               coordination_of(each), each.relays.batch, each.relays.publisher.in_flight, each.predicted_per_s,
               each.median_per_s(), 100 * each.error(), each.measured_per_s.front(), each.measured_per_s.back());
  }
}

}  // namespace

exit_code calibrate(const calibrate_arguments& given) {
  const bool on_kafka = given.broker.empty() ? !given.kafka.empty() : given.broker == "kafka";
  const model::broker_kind kind = on_kafka ? model::broker_kind::log : model::broker_kind::queue;
  const live::calibration found =
      with_servers(given, kind, [&](const servers::addresses& where, const servers::progress& report) {
        return live::calibrate(where, kind, given.rounds, report);
      });
  if (given.json) {
    reports::print_line(calibration_json(found));
  } else {
    print_calibration(found);
  }
  return as_expected;
}

}  // namespace outboxlab::cli
