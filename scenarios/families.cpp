#include "scenarios/families.hpp"

#include "model/outbox/family.hpp"

namespace outboxlab::scenarios {

const std::vector<const model::family*>& families() {
  static const std::vector<const model::family*> all{
      &model::outbox::outbox_family(),
  };
  return all;
}

}  // namespace outboxlab::scenarios
