#include "drill/protocols/compose_server.hpp"

#include <boost/tokenizer.hpp>

namespace outboxlab::drill {

std::vector<std::pair<std::string, std::string>> compose_server::options() const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& word : boost::tokenizer<boost::escaped_list_separator<char>>(
           command, boost::escaped_list_separator<char>("", " ", "\"'"))) {
    if (const std::size_t equals = std::min(word.find('='), word.size()); word.starts_with("--")) {
      found.emplace_back(word.substr(2, equals - 2), word.substr(std::min(equals + 1, word.size())));
    } else if (!found.empty() && !word.empty()) {
      found.back().second += (found.back().second.empty() ? "" : " ") + word;
    }
  }
  return found;
}

}  // namespace outboxlab::drill
