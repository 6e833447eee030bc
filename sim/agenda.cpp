#include "sim/agenda.hpp"

namespace outboxlab::sim {

void agenda::withdraw(const node* owner, std::vector<task_ptr>& out) {
  const auto take = [&](task_ptr& work) {
    if (work && (owner == nullptr || work->owner == owner)) {
      out.push_back(std::move(work));
    }
  };
  for (task_ptr& work : ready_) {
    take(work);
  }
  std::erase(ready_, nullptr);
  next_ready_ = 0;

  for (entry& each : timed_) {
    take(each.work);
  }
  std::erase_if(timed_, [](const entry& each) { return !each.work; });
  std::make_heap(timed_.begin(), timed_.end(), later);
}

}  // namespace outboxlab::sim
