#include "sim/kernel/life.hpp"

#include <boost/asio/co_spawn.hpp>

#include "sim/core/misuse.hpp"
#include "sim/kernel/real_io.hpp"
#include "sim/kernel/scheduler.hpp"

namespace outboxlab::sim {
namespace {

/// The Asio executor of one life. It dispatches inline, as io_context does. If it always queued, the order of actors
/// would depend on the Boost version, and a nested co_spawn could use freed memory.
class life_executor {
 public:
  explicit life_executor(life& owner, bool may_block = true) noexcept : life_(&owner), may_block_(may_block) {}

  [[nodiscard]] asio::execution_context& query(asio::execution::context_t /*unused*/) const noexcept {
    return life_->context();
  }

  [[nodiscard]] asio::execution::blocking_t query(asio::execution::blocking_t /*unused*/) const noexcept {
    using asio::execution::blocking_t;
    return may_block_ ? blocking_t(blocking_t::possibly) : blocking_t(blocking_t::never);
  }

  [[nodiscard]] life_executor require(asio::execution::blocking_t::never_t /*unused*/) const noexcept {
    return life_executor(*life_, false);
  }

  [[nodiscard]] life_executor require(asio::execution::blocking_t::possibly_t /*unused*/) const noexcept {
    return life_executor(*life_, true);
  }

  template <class Function>
  void execute(Function function) const {
    node& owner = life_->owner();
    scheduler& scheduler = owner.scheduler();
    if (!life_->alive()) {
      scheduler.bury(make_task(nullptr, {}, std::move(function)));
    } else if (may_block_ && scheduler.running() == &owner) {
      std::move(function)();
    } else {
      scheduler.soon(&owner, std::move(function));
    }
  }

  friend bool operator==(const life_executor&, const life_executor&) noexcept = default;

 private:
  life* life_;
  bool may_block_;
};

}  // namespace

void life::launch(awaitable<void> work) {
  const asio::any_io_executor executor = life_executor(*this);
  asio::co_spawn(executor, std::move(work), [id = node_.id()](const std::exception_ptr& escaped) {
    try {
      if (escaped) {
        std::rethrow_exception(escaped);
      }
    } catch (const misuse& cause) {
      throw misuse(cause.what(), id);
    } catch (const std::exception& cause) {
      throw misuse(std::string("an exception escaped its actor: ") + cause.what(), id);
    } catch (...) {
      throw misuse("an exception escaped its actor", id);
    }
  });
}

void life::release() {
  if (context_) {
    context_->shutdown();
    node_.scheduler().clear_graveyard();
  }
  memory_.clear();
}

asio::execution_context& life::context() {
  if (!context_) {
    context_ = std::make_unique<closable_context>();
    forbid_real_io(*context_);
  }
  return *context_;
}

}  // namespace outboxlab::sim
