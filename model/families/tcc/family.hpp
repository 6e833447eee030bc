#pragma once

#include "model/families/family.hpp"

namespace outboxlab::model::tcc {

const family& tcc_family();

}  // namespace outboxlab::model::tcc
