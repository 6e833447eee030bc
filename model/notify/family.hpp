#pragma once

#include "model/family.hpp"

namespace outboxlab::model::notify {

const family& notify_family();

}  // namespace outboxlab::model::notify
