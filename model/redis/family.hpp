#pragma once

#include "model/family.hpp"

namespace outboxlab::model::redis {

const family& redis_cluster_family();

}  // namespace outboxlab::model::redis
