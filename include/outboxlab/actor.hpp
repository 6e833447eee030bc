#pragma once

// The types that actor code uses. The stable API is only the names that these headers put directly in `outboxlab`, with
// the members that docs/library.md lists.

#include "sim/core/host.hpp"
#include "sim/core/result.hpp"

namespace outboxlab {

using sim::awaitable;
using sim::done;
using sim::failure;
using sim::result;

using sim::duration;
using sim::instant;

using sim::key_id;
using sim::message_id;
using sim::node_id;

using sim::cycle;
using sim::host;
using sim::point;

using sim::event;
using sim::event_kind;
using sim::history;

}  // namespace outboxlab
