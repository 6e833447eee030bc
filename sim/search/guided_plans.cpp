#include "sim/search/guided_plans.hpp"

#include <cmath>
#include <set>

#include "sim/search/mutator.hpp"
#include "sim/search/orphaned_calls.hpp"
#include "sim/search/side_paths.hpp"
#include "sim/search/stalled_steps.hpp"

namespace outboxlab::sim {
namespace {

constexpr std::uint64_t runs_per_chunk = 16;

/// A set of plans to draw from at random, each with a chance in proportion to its weight.
class lottery {
 public:
  void add(const plan& ticket, std::uint64_t weight) {
    plans_.push_back(&ticket);
    totals_.push_back((totals_.empty() ? 0 : totals_.back()) + weight);
  }

  [[nodiscard]] bool empty() const { return plans_.empty(); }

  const plan& draw(random& rng) const {
    return *plans_[static_cast<std::size_t>(std::ranges::upper_bound(totals_, rng.below(totals_.back())) -
                                            totals_.begin())];
  }

 private:
  std::vector<const plan*> plans_;
  std::vector<std::uint64_t> totals_;
};

class novelty_explorer final : public guided_explorer {
 public:
  novelty_explorer(experiment tried, guided_options options)
      : tried_(std::move(tried)),
        options_(std::move(options)),
        reader_(tried_.system()),
        mutator_(tried_, options_.extra) {
    list_systematic_plans();
  }

  std::uint64_t next_round(const tally& so_far) override {
    const search_budget& budget = options_.budget;
    so_far_ = &so_far;
    side_paths_.list_faults(so_far.new_sites, side_singles_);
    if (so_far.runs >= budget.most_runs || (so_far.runs >= budget.least_runs && so_far.tasks_run >= budget.tasks)) {
      listed_.clear();
      for (plan_queue* each : {&singles_, &side_singles_}) {
        each->take(each->size() <= budget.most_singles ? each->size() : 0, listed_);
      }
      round_runs_ = listed_.size();
      return chunks_of_round();
    }
    choose_parents();

    // Early rounds are short, because each round guides the next. Later rounds are long, to keep many cores busy.
    const std::uint64_t length = std::clamp<std::uint64_t>(so_far.runs / 4, 8 * runs_per_chunk, 65'536);
    round_runs_ = std::min(length / runs_per_chunk * runs_per_chunk, budget.most_runs - so_far.runs);
    listed_ = std::exchange(plain_plans_, {});
    listed_.resize(std::min<std::size_t>(listed_.size(), round_runs_ / 8 + 1));
    singles_.take(round_runs_ * 3 / 8, listed_);
    // A system has more follow-ups than any search can try. The simplest come first, so later ones get a smaller share.
    const std::uint64_t follow_ups = round_runs_ * (follow_ups_.taken() < 10'000 ? 3 : 2) / 8;
    list_follow_ups(follow_ups);
    follow_ups_.take(follow_ups, listed_);
    hard_pairs_.take(round_runs_ / 16, listed_);
    side_singles_.take(round_runs_ / 16, listed_);
    guided_chunks_ += chunks_of_round();
    return chunks_of_round();
  }

  void explore(std::uint64_t chunk, const visitor& visit) const override {
    walk here{.rng = random(options_.seed, so_far_->chunks + chunk),
              .visit = visit,
              .runs_left = std::min(runs_per_chunk, round_runs_ - chunk * runs_per_chunk)};
    for (std::size_t index = chunk * runs_per_chunk; index < listed_.size() && here.runs_left > 0; ++index) {
      run_one(listed_[index], here);
    }
    while (here.runs_left > 0) {
      vary(pick_parent(here.rng), here);
    }
  }

  [[nodiscard]] std::uint64_t expected_runs() const override {
    return options_.budget.most_runs + (singles_.size() <= options_.budget.most_singles ? singles_.size() : 0);
  }

  [[nodiscard]] std::pair<std::size_t, std::size_t> single_faults() const override {
    return {singles_.size(), singles_.taken()};
  }

  [[nodiscard]] std::uint64_t guided_chunks() const override { return guided_chunks_; }

 private:
  [[nodiscard]] std::uint64_t chunks_of_round() const { return (round_runs_ + runs_per_chunk - 1) / runs_per_chunk; }

  /// The state of one chunk.
  struct walk {
    random rng;
    const visitor& visit;
    std::uint64_t runs_left;
  };

  struct result {
    outcome ran;
    bool is_new;
  };

  void list_systematic_plans() {
    constexpr std::size_t most_scripted_messages = 12;
    if (tried_.script.messages() > most_scripted_messages || (tried_.bounds.most == 0 && !options_.extra)) {
      return;
    }
    fault_menu menu = options_.extra.value_or(fault_menu{tried_.bounds.kinds, coarse_ladder(tried_)});
    if (options_.extra) {
      // A search with extra faults is short, so it tries each place with the longest fault only.
      menu.lengths = {menu.lengths.back()};
    }
    for (const auto& requests : covered_workloads(tried_, 2)) {
      const plan& plain = plain_plans_.emplace_back(plan{requests, tried_.script.faults});
      const outcome ran = tried_.run(plain);
      side_paths_.note(ran);
      singles_.add(plain, faults_from(tried_.system(), ran, 0, menu));
      if (requests.size() > 1 && !options_.extra) {
        list_interleavings(plain, ran);
      }
    }
    if (!options_.extra) {
      singles_.shuffle(random(options_.seed, ~std::uint64_t{0}));
    }
    if (!options_.extra && options_.lists_hard_pairs) {
      list_orphaned_calls(tried_, hard_pairs_);
      list_stalled_steps(tried_, hard_pairs_);
      hard_pairs_.shuffle(random(options_.seed, ~std::uint64_t{1}));
    }
  }

  /// Lists plans with one race and then a pause at a later step. Every race gets such plans, even if it showed no new
  /// behaviour. The reason is that a race may change only things that no history shows, such as the order of two ids.
  void list_interleavings(const plan& plain, const outcome& ran) {
    for (const fault& race : faults_from(tried_.system(), ran, 0, {{&faults::race}, {race_ladder(tried_).back()}})) {
      plan raced = plain;
      raced.faults.push_back(race);
      follow_up(raced, {{&faults::pause, tried_.bounds.longest}});
    }
  }

  /// Adds one more fault to `parent`, in a new plan for each step after its last fault. It tries each of the given
  /// kinds that the bounds allow, with the length beside it.
  void follow_up(const plan& parent, std::vector<std::pair<const fault_kind*, duration>> added) {
    std::erase_if(added, [this](const auto& each) { return !tried_.bounds.allows(*each.first); });
    if (added.empty()) {
      return;
    }
    const outcome ran = tried_.run(parent);
    const std::size_t later = first_site_after_faults(parent, ran);
    for (const auto& [kind, length] : added) {
      follow_ups_.add(parent, faults_from(tried_.system(), ran, later, {{kind}, {length}, tried_.system().steps}));
    }
  }

  /// Takes the small one-fault plans that showed a new behaviour, simplest first, and adds a second fault at each later
  /// step: the shortest crash, or the longest pause. Stops once `enough` plans are waiting.
  void list_follow_ups(std::size_t enough) {
    std::map<corpus::entry::order, const plan*> fresh;
    for (const auto& [each, known] : so_far_->seen.entries) {
      const plan& shown_by = *known.smallest;
      if (shown_by.faults.size() == tried_.script.faults.size() + 1 && has_room_for_a_fault(shown_by) &&
          !followed_.contains(known.number)) {
        fresh.emplace(known.rank(), &shown_by);
      }
    }
    for (const auto& [rank, parent] : fresh) {
      if (follow_ups_.size() - follow_ups_.taken() >= enough) {
        break;
      }
      followed_.insert(std::get<run_number>(rank));
      follow_up(*parent, {{&faults::crash, coarse_ladder(tried_).front()}, {&faults::pause, tried_.bounds.longest}});
    }
  }

  /// Whether a plan has a small workload, and fewer faults than the bounds allow.
  [[nodiscard]] bool has_room_for_a_fault(const plan& parent) const {
    return parent.requests.size() <= std::max<std::size_t>(2, tried_.script.requests.size()) &&
           mutator_.depth_of(parent) < tried_.bounds.most;
  }

  /// Gives each plan to vary a weight. A plan weighs more if fewer runs have shown its behaviour. The variations of a
  /// plan tend to show that behaviour again, which lowers the weight, so no plan is favoured for long.
  void choose_parents() {
    std::vector<std::pair<behaviour, const corpus::entry*>> sorted;
    sorted.reserve(so_far_->seen.entries.size());
    for (const auto& [each, known] : so_far_->seen.entries) {
      sorted.emplace_back(each, &known);
    }
    std::ranges::sort(sorted);
    parents_.assign(tried_.bounds.most + 1, {});
    for (const auto& [each, known] : sorted) {
      const double weight =
          1e6 / std::sqrt(static_cast<double>(known->runs)) / static_cast<double>(known->smallest->requests.size());
      parents_[mutator_.depth_of(*known->smallest)].add(*known->smallest, 1 + static_cast<std::uint64_t>(weight));
    }
  }

  /// Picks a plan to vary. It draws the number of faults first, because plans with many faults show far more behaviours
  /// and would crowd out the rest.
  [[nodiscard]] plan pick_parent(random& rng) const {
    const std::size_t most = tried_.bounds.most;
    std::size_t depth = rng.chance(0.2) ? 0 : 1;
    while (depth > 0 && depth + 1 < most && rng.chance(most > 3 ? 0.75 : 0.35)) {
      ++depth;
    }
    depth = std::min(depth, most);
    if (!parents_[depth].empty() && (depth > 0 || rng.chance(0.4))) {
      return parents_[depth].draw(rng);
    }
    plan fresh = tried_.script;
    if (fresh.requests.empty()) {
      fresh.requests = tried_.system().draw_workload(rng);
    }
    return fresh;
  }

  /// Tries a few variations of a plan. A variation may become the next parent, more often if it shows something new.
  void vary(plan parent, walk& here) const {
    constexpr int variations = 5;
    outcome parent_run = run_one(parent, here).ran;
    for (int tried = 0; tried < variations && here.runs_left > 0; ++tried) {
      plan child = mutator_.vary(parent, parent_run, here.rng);
      result found = run_one(child, here);
      if (mutator_.depth_of(child) < tried_.bounds.most && here.rng.chance(found.is_new ? 0.5 : 0.15)) {
        parent = std::move(child);
        parent_run = std::move(found.ran);
        tried = 0;
      }
    }
  }

  result run_one(const plan& planned, walk& here) const {
    outcome ran = tried_.run(planned);
    const bool seeks_side_paths = !options_.extra && has_room_for_a_fault(planned);
    const sightings shown{reader_.read(planned, ran.events),
                          seeks_side_paths ? side_paths_.new_sites_in(planned, ran) : behaviours{}};
    here.runs_left = here.visit(planned, ran, shown) ? here.runs_left - 1 : 0;
    return {std::move(ran), !so_far_->seen.knows_all(shown.seen)};
  }

  experiment tried_;
  guided_options options_;
  behaviour_reader reader_;
  mutator mutator_;
  /// The baseline plans of the small workloads, kept until the first round takes them.
  std::vector<plan> plain_plans_;
  plan_queue singles_;
  plan_queue follow_ups_;
  /// Plans with pairs of faults that the search would miss if it only followed new behaviours.
  plan_queue hard_pairs_;
  /// The runs whose plans `list_follow_ups` has already extended.
  std::set<run_number> followed_;
  side_paths side_paths_{tried_};
  plan_queue side_singles_;
  std::uint64_t guided_chunks_ = 0;

  // The current round.
  const tally* so_far_ = nullptr;
  std::uint64_t round_runs_ = 0;
  /// The plans that the round runs first. Its other runs are random variations.
  std::vector<plan> listed_;
  /// The plans to vary, indexed by their number of faults.
  std::vector<lottery> parents_;
};

}  // namespace

std::unique_ptr<guided_explorer> guided_plans(const experiment& tried, guided_options options) {
  return std::make_unique<novelty_explorer>(tried, std::move(options));
}

}  // namespace outboxlab::sim
