#include "model/families/outbox/deployment.hpp"

#include "model/families/outbox/claims/consistent.hpp"
#include "model/families/outbox/events.hpp"
#include "model/families/outbox/points.hpp"
#include "model/families/outbox/rollout.hpp"
#include "model/families/outbox/saga_probes.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::model::outbox {
namespace {

class outbox_deployment final : public sim::deployment {
 public:
  outbox_deployment(sim::scheduler& scheduler, std::unique_ptr<server_ports> backing, const topology& whole,
                    const own_actors& own)
      : scheduler_(scheduler),
        servers_(std::move(backing)),
        whole_(whole),
        own_(own),
        wired_(whole.placements.size()),
        rollouts_(scheduler, whole, [this](node_id id) -> wired_node& { return wired(id); }) {
    for (std::size_t index = 0; index < whole.placements.size() - whole.spare_nodes; ++index) {
      const auto id = to_id<node_id>(index);
      if (const layout& nodes = whole.service_at(id).nodes;
          whole.placements[index].fleet || id == nodes.janitor || id == nodes.listener) {
        wired(id);
      }
    }
  }

  void expect(std::span<const sim::request> planned) override { planned_ = planned; }

  void offer(const sim::request& work) override {
    business_request placed{work.id,      work.key,    work.id, work.messages, static_cast<request_kind>(work.kind),
                            work.choices, work.affects};
    // With forget_rate = 0, even a saved "forget" request writes its row. That setting then also fixes a replay file.
    if (placed.kind == request_kind::forget && !whole_.system->has_rules() &&
        whole_.shared().service.forget_rate == 0) {
      placed.kind = request_kind::commit;
    }
    offer_at(work.node, placed);
  }

  void inject(const sim::fault& what, sim::node_id victim, message_id about) override {
    if (what.kind == &faults::client_retry) {
      repeat_request(about);
    } else if (what.kind == &faults::deploy) {
      rollouts_.begin(victim, what.length, what.at != nullptr && !what.target);
    } else if (what.kind == &faults::gone) {
      // A node cannot be stopped from inside one of its own tasks.
      scheduler_.soon(nullptr, [this, victim] { remove_service(whole_.placements[number(victim)].service); });
    } else {
      servers_->inject(what);
    }
  }

  void conclude() override {
    servers_->record_pending();
    for (const std::size_t each : outcomes_reached(scheduler_.events(), *whole_.system)) {
      scheduler_.record({&outcome_probe(each)});
    }
  }

  [[nodiscard]] std::vector<std::string> evidence(message_id about) const override { return servers_->evidence(about); }

 private:
  wired_node& wired(node_id id) {
    std::unique_ptr<wired_node>& own = wired_[number(id)];
    if (!own) {
      own = std::make_unique<wired_node>(scheduler_.at(id), *servers_, whole_, own_);
    }
    return *own;
  }

  void remove_service(std::size_t service) {
    scheduler_.record({.kind = &events::service_gone, .value = static_cast<std::int64_t>(service)});
    for (std::size_t index = 0; index < whole_.placements.size(); ++index) {
      if (whole_.placements[index].service == service && whole_.placements[index].fleet) {
        scheduler_.at(to_id<node_id>(index)).retire();
      }
    }
  }

  void offer_at(node_id writer, const business_request& work) {
    if (scheduler_.keeps_history()) {
      offered_.emplace_back(work, writer);
    }
    wired(rollouts_.serving_for(writer)).requests()->offer(work);
  }

  [[nodiscard]] bool would_share_an_id(const business_request& repeat) const {
    const auto overlaps = [&repeat](const auto& other) {
      return number(repeat.id) < number(other.id) + other.messages &&
             number(other.id) < number(repeat.id) + repeat.messages;
    };
    return std::ranges::any_of(planned_, overlaps) ||
           std::ranges::any_of(offered_, [&](const auto& each) { return overlaps(each.first); });
  }

  /// Offers a request again, as a client's retry. The new id is the original id plus the smallest multiple of 1000 that
  /// gives a free id. The id is predictable, so later faults can name it.
  void repeat_request(message_id about) {
    constexpr std::size_t id_step = 1000;
    const auto id_of = [](const auto& each) { return each.first.id; };
    const auto original = std::ranges::find(offered_, about, id_of);
    if (original == offered_.end()) {
      return;
    }
    auto [repeat, writer] = *original;
    while (would_share_an_id(repeat)) {
      repeat.id = to_id<message_id>(number(repeat.id) + id_step);
    }
    offer_at(writer, repeat);
  }

  sim::scheduler& scheduler_;
  std::unique_ptr<server_ports> servers_;
  const topology& whole_;
  const own_actors& own_;
  /// The actors of each node. Null for a server, and for a spare node until a deploy needs it.
  std::vector<std::unique_ptr<wired_node>> wired_;
  rollouts rollouts_;
  std::span<const sim::request> planned_;
  /// Each request so far, and the writer node that took it. `repeat_request` uses this list for a client's retry.
  std::vector<std::pair<business_request, node_id>> offered_;
};

}  // namespace

std::unique_ptr<sim::deployment> deploy(sim::scheduler& scheduler, std::unique_ptr<server_ports> backing,
                                        const topology& whole, const own_actors& own) {
  return std::make_unique<outbox_deployment>(scheduler, std::move(backing), whole, own);
}

}  // namespace outboxlab::model::outbox
