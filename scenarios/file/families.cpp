#include "scenarios/file/families.hpp"

#include "model/families/commit/family.hpp"
#include "model/families/notify/family.hpp"
#include "model/families/outbox/family.hpp"
#include "model/families/redis/family.hpp"
#include "model/families/tcc/family.hpp"

namespace outboxlab::scenarios {

const std::vector<const model::family*>& families() {
  static const std::vector<const model::family*> all{
      &model::outbox::outbox_family(),       &model::commit::two_phase_family(), &model::commit::three_phase_family(),
      &model::commit::xa_family(),           &model::tcc::tcc_family(),          &model::notify::notify_family(),
      &model::redis::redis_cluster_family(),
  };
  return all;
}

}  // namespace outboxlab::scenarios
