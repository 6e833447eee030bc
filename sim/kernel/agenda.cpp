#include "sim/kernel/agenda.hpp"

#include <span>

namespace outboxlab::sim {

agenda::~agenda() {
  std::vector<task_ptr> left_over;
  withdraw(nullptr, left_over);
}

instant agenda::next_time() const {
  return std::min({has_ready() ? now_ : never, near_size_ > 0 ? near_[near_size_ - 1].time : never,
                   far_.empty() ? never : far_.front().time});
}

void agenda::spill() {
  constexpr std::ptrdiff_t moved = 8;
  std::for_each_n(near_.begin(), moved, [this](const entry& each) {
    far_.push_back(each);
    std::ranges::push_heap(far_, later);
  });
  std::shift_left(near_.begin(), near_.end(), moved);
  near_size_ -= moved;
}

task_ptr agenda::next_far() {
  if (far_.empty()) {
    return nullptr;
  }
  std::ranges::pop_heap(far_, later);
  now_ = far_.back().time;
  task_ptr work(far_.back().work);
  far_.pop_back();
  return work;
}

void agenda::withdraw(const node* owner, std::vector<task_ptr>& out) {
  const auto belongs = [owner](const task& work) { return owner == nullptr || work.owner == owner; };
  for (task_ptr& work : ready_) {
    if (work && belongs(*work)) {
      out.push_back(std::move(work));
    }
  }
  std::erase(ready_, nullptr);
  next_ready_ = 0;

  const auto take = [&](const entry& each) { return belongs(*each.work) && out.emplace_back(each.work) != nullptr; };
  const auto used = std::span(near_).first(near_size_);
  near_size_ = static_cast<std::size_t>(std::remove_if(used.begin(), used.end(), take) - used.begin());
  std::erase_if(far_, take);
  std::ranges::make_heap(far_, later);
}

}  // namespace outboxlab::sim
