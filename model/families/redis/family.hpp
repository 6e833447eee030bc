#pragma once

#include "model/families/family.hpp"

namespace outboxlab::model::redis {

const family& redis_cluster_family();

}  // namespace outboxlab::model::redis
