#include "drill/protocols/http/call_names.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <vector>

namespace outboxlab::drill::http {
namespace {

bool is_fixed_segment(const std::string& segment) {
  constexpr std::size_t longest = 24;
  const bool is_version = segment.size() <= 3 && segment.starts_with('v');
  const auto is_plain = [](unsigned char each) {
    return std::isalpha(each) != 0 || each == '-' || each == '_' || each == '.';
  };
  return is_version || (segment.size() <= longest && std::ranges::all_of(segment, is_plain));
}

}  // namespace

std::string request_name(std::string_view method, const std::string& host, std::string_view target) {
  std::vector<std::string> segments;
  boost::split(segments, target.substr(0, std::min<std::size_t>(target.find('?'), 1000)), boost::is_any_of("/"));
  std::string name = std::string(method) + " http://" + host;
  for (auto each = segments.begin() + 1; each != segments.end(); ++each) {
    name += "/" + (is_fixed_segment(*each) ? *each : "?");
  }
  return name;
}

std::string leading_words(std::string_view bytes) {
  std::vector<std::string> runs;
  boost::split(runs, bytes.substr(0, 200), !boost::is_alnum(std::locale::classic()));
  // Binary data holds short runs of letters by chance. So accept a short word only if it is in capitals, as "SET" is.
  std::erase_if(runs, [](const std::string& each) {
    const bool is_capitals = std::ranges::all_of(each, boost::is_from_range('A', 'Z'));
    return each.size() < (is_capitals ? 3 : 4) || each.size() > 16 || std::ranges::any_of(each, boost::is_digit());
  });
  // What follows these commands is a secret.
  const bool logs_in = !runs.empty() && (runs.front() == "AUTH" || runs.front() == "auth" || runs.front() == "PASS");
  return runs.empty() ? "" : runs.front() + (runs.size() > 1 && !logs_in ? " " + runs[1] : "");
}

}  // namespace outboxlab::drill::http
