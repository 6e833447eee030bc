#pragma once

#include <map>
#include <string>
#include <vector>

namespace outboxlab::servers::postgres {

/// One SQL statement. Each `:name` in the text is sent as a parameter. Arguments that the text lacks are not sent.
struct query {
  std::string sql;
  std::map<std::string, std::string> arguments = {};
};

using queries = std::vector<query>;
using row = std::vector<std::string>;
using rows = std::vector<row>;

}  // namespace outboxlab::servers::postgres
