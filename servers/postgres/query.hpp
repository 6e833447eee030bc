#pragma once

#include <map>
#include <string>
#include <vector>

namespace outboxlab::servers::postgres {

/// One statement. Each `:name` in it is sent as a parameter; arguments that it does not name are left out.
struct query {
  std::string sql;
  std::map<std::string, std::string> arguments = {};
};

using queries = std::vector<query>;
using row = std::vector<std::string>;
using rows = std::vector<row>;

}  // namespace outboxlab::servers::postgres
