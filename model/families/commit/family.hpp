#pragma once

#include "model/families/family.hpp"

namespace outboxlab::model::commit {

const family& two_phase_family();
const family& three_phase_family();
const family& xa_family();

}  // namespace outboxlab::model::commit
