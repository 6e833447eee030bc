#pragma once

#include "model/families/family.hpp"

namespace outboxlab::model::notify {

const family& notify_family();

}  // namespace outboxlab::model::notify
