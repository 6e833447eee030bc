#pragma once

#include "model/family.hpp"

namespace outboxlab::model::tcc {

const family& tcc_family();

}  // namespace outboxlab::model::tcc
