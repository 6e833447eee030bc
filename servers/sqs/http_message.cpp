#include "servers/sqs/http_message.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace outboxlab::servers::sqs {
namespace {

namespace beast = boost::beast::http;

template <bool IsRequest>
std::size_t parse_message(std::string_view bytes, http_message& into) {
  beast::parser<IsRequest, beast::string_body> parser;
  parser.body_limit(~std::uint64_t{0} >> 36);
  parser.header_limit(std::uint32_t{1} << 20);
  std::size_t used = 0;
  while (!parser.is_done()) {
    boost::beast::error_code error;
    const bool had_head = parser.is_header_done();
    const std::size_t more = used < bytes.size() ? parser.put(boost::asio::buffer(bytes.substr(used)), error) : 0;
    if (error && error != beast::error::need_more) {
      return not_http;
    }
    if (more == 0) {
      return 0;
    }
    used += more;
    into.head = had_head ? into.head : bytes.substr(0, used);
  }
  for (const auto& each : parser.get()) {
    into.fields[boost::to_lower_copy(std::string(each.name_string()))] = each.value();
  }
  if constexpr (IsRequest) {
    into.target = parser.get().target();
  } else {
    into.status = parser.get().result_int();
  }
  into.body = std::move(parser.get().body());
  return used;
}

}  // namespace

std::string http_message::with_body(const std::string& changed) const {
  std::string bytes = head.substr(0, head.find("\r\n") + 2);
  for (const auto& [name, text] : fields) {
    if (name != "content-length" && name != "transfer-encoding" && name != "x-amz-crc32") {
      bytes.append(name).append(": ").append(text).append("\r\n");
    }
  }
  return bytes + "content-length: " + std::to_string(changed.size()) + "\r\n\r\n" + changed;
}

std::size_t parse_request(std::string_view bytes, http_message& into) { return parse_message<true>(bytes, into); }

std::size_t parse_response(std::string_view bytes, http_message& into) { return parse_message<false>(bytes, into); }

}  // namespace outboxlab::servers::sqs
