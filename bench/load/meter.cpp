#include "bench/load/meter.hpp"

#include <bit>

#include "model/families/outbox/events.hpp"
#include "model/sagas/ids.hpp"

namespace outboxlab::bench {
namespace {

namespace events = model::outbox::events;

constexpr std::size_t most_samples = 400;

}  // namespace

meter::meter(const timing& given, const model::outbox::topology& whole)
    : timing_(given),
      whole_(whole),
      sample_width_(std::max(given.load_ends / (int{most_samples} / 2), sim::duration{1})) {
  read_.backlog.push_back({});
}

void meter::note_arrival(const sim::request& work, sim::instant time) {
  if (whole_.system->has_rules()) {
    sagas_.resize(std::max(sagas_.size(), number(work.id) + 1));
    sagas_[number(work.id)].arrived = time;
    return;
  }
  for (std::size_t id = number(work.id); id < number(work.id) + work.messages; ++id) {
    progress_of(sim::to_id<sim::message_id>(id))->arrived = time;
  }
}

meter::news meter::observe(const sim::event& what) {
  const sim::event_kind& fact = what.kind->fact();
  if (fact == events::poll_wasted) {
    read_.wasted_polls += what.time < timing_.load_ends ? 1 : 0;
  }
  const bool is_effect = fact == events::applied || fact == events::ignored;
  if (fact != events::committed && fact != events::published && !is_effect && fact != events::rolled_back) {
    return news::none;
  }
  advance_to(what.time);
  progress_of_message* message = progress_of(what.message);
  news added = news::none;
  if (fact == events::published) {
    added = on_publish(message);
  } else if (message != nullptr && fact == events::committed) {
    on_commit(*message, what.message);
    added = news::commit;
  } else if (message != nullptr && is_effect) {
    added = on_effect(*message, what);
  } else if (message != nullptr) {
    unsent_ -= message->committed != sim::never && !message->published ? 1 : 0;
    *message = {.published = true, .over = true};
    read_.last_progress = now_;
  }
  forget_finished();
  sample();
  return added;
}

meter::progress_of_message* meter::progress_of(sim::message_id id) {
  if (whole_.system->has_rules()) {
    return &derived_[id];
  }
  if (number(id) < first_id_) {
    return nullptr;
  }
  while (under_way_.size() <= number(id) - first_id_) {
    under_way_.emplace_back();
  }
  return &under_way_[number(id) - first_id_];
}

void meter::on_commit(progress_of_message& message, sim::message_id id) {
  // A handler's retry reuses the message id of the attempt that rolled back.
  message = message.over ? progress_of_message{} : message;
  ++read_.committed;
  read_.last_progress = message.committed = now_;
  if (!message.published) {
    commits_.push_back(id);
    read_.backlog_peak = std::max(read_.backlog_peak, ++unsent_);
  }
  if (whole_.system->has_rules()) {
    saga& request = sagas_[number(request_of(id))];
    read_.requests += request.committed == sim::never ? 1 : 0;
    request.committed = std::min(request.committed, now_);
    ++request.messages_under_way;
  }
  // A dual write can take effect before it commits.
  finish_if_applied(message, id);
}

meter::news meter::on_publish(progress_of_message* message) {
  if (message == nullptr || std::exchange(message->published, true)) {
    ++read_.duplicates;
    return news::none;
  }
  ++read_.published;
  read_.published_under_load += now_ < timing_.load_ends ? 1 : 0;
  read_.last_progress = now_;
  if (message->committed != sim::never) {
    --unsent_;
    read_.commit_to_publish.add(now_ - message->committed);
  }
  return news::publish;
}

meter::news meter::on_effect(progress_of_message& message, const sim::event& what) {
  const auto bit = static_cast<std::uint8_t>(1U << whole_.groups[what.group].reader);
  if ((std::exchange(message.applied, message.applied | bit) & bit) != 0 || message.committed == sim::never) {
    return news::none;
  }
  read_.last_progress = now_;
  if (!whole_.system->has_rules()) {
    read_.commit_to_effect.add(now_ - message.committed);
    read_.arrival_to_effect.add(now_ - message.arrived);
  }
  return finish_if_applied(message, what.message) ? news::last_effect : news::effect;
}

bool meter::finish_if_applied(progress_of_message& message, sim::message_id id) {
  const std::size_t topic = whole_.system->topic_of(model::sagas::emission_for(id, *whole_.system));
  if (static_cast<std::size_t>(std::popcount(message.applied)) != whole_.topics[topic].readers.size()) {
    return false;
  }
  message.over = true;
  ++read_.applied;
  if (whole_.system->has_rules()) {
    saga& request = sagas_[number(request_of(id))];
    request.last_effect = now_;
    --request.messages_under_way;
  }
  return true;
}

void meter::finish_sagas() {
  for (const saga& each : sagas_) {
    if (each.committed != sim::never && each.messages_under_way == 0) {
      read_.commit_to_effect.add(each.last_effect - each.committed);
      read_.arrival_to_effect.add(each.last_effect - each.arrived);
      read_.finished_under_load += each.last_effect < timing_.load_ends ? 1 : 0;
    }
  }
}

void meter::forget_finished() {
  for (; !under_way_.empty() && under_way_.front().over; ++first_id_) {
    under_way_.pop_front();
  }
}

sim::duration meter::oldest_age() {
  for (; !commits_.empty(); commits_.pop_front()) {
    if (const progress_of_message* oldest = progress_of(commits_.front()); oldest != nullptr && !oldest->published) {
      return now_ - oldest->committed;
    }
  }
  return {};
}

// Fills in the backlog samples up to `time`. Between two events, the only change is that rows grow older.
void meter::advance_to(sim::instant time) {
  if (now_ < timing_.drain_from && time >= timing_.drain_from) {
    const sim::duration age_then = unsent_ > 0 ? oldest_age() + (timing_.drain_from - now_) : sim::duration{};
    read_.drain = age_then <= timing_.normal_age ? std::optional(sim::duration{}) : std::nullopt;
  }
  read_.backlog_area += static_cast<double>(unsent_) * seconds(time - now_);
  std::vector<backlog_sample>& samples = read_.backlog;
  while (samples.back().at + sample_width_ <= time) {
    now_ = std::max(now_, samples.back().at + sample_width_);
    sample();
    samples.push_back({samples.back().at + sample_width_, unsent_, {}});
    if (samples.size() > most_samples) {
      for (std::size_t index = 0; index < samples.size(); index += 2) {
        const backlog_sample second = samples[std::min(index + 1, samples.size() - 1)];
        samples[index / 2] = {samples[index].at, std::max(samples[index].unsent, second.unsent),
                              std::max(samples[index].oldest, second.oldest)};
      }
      samples.resize((samples.size() + 1) / 2);
      sample_width_ *= 2;
    }
  }
  now_ = time;
  sample();
}

void meter::sample() {
  const sim::duration age = oldest_age();
  backlog_sample& current = read_.backlog.back();
  current = {current.at, std::max(current.unsent, unsent_), std::max(current.oldest, age)};
  read_.oldest_unsent = std::max(read_.oldest_unsent, age);
  if (now_ >= timing_.drain_from && !read_.drain && age <= timing_.normal_age) {
    read_.drain = now_ - timing_.drain_from;
  }
}

readings meter::finish() && {
  finish_sagas();
  advance_to(std::max(now_, timing_.load_ends));
  read_.drain = unsent_ == 0 ? std::optional(read_.drain.value_or(sim::duration{})) : std::nullopt;
  return std::move(read_);
}

}  // namespace outboxlab::bench
