#pragma once

#include "drill/config/drill_file.hpp"
#include "drill/runner/server_list.hpp"

namespace outboxlab::live::drill {

/// Where a run takes place.
struct venue {
  const drill_file& file;
  const drill_servers& servers;
  std::size_t lane;
  std::optional<int> external_port = {};
};

}  // namespace outboxlab::live::drill
