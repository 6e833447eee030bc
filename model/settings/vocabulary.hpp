#pragma once

#include <chrono>

#include "sim/core/host.hpp"
#include "sim/core/result.hpp"

/// The names from `sim` that every part of a model uses.
namespace outboxlab::model {

using namespace std::chrono_literals;

using sim::awaitable;
using sim::done;
using sim::duration;
using sim::failure;
using sim::instant;
using sim::key_id;
using sim::message_id;
using sim::node_id;
using sim::number;
using sim::result;
using sim::to_id;

}  // namespace outboxlab::model
