#pragma once

#include <string>

// The names of calls between programs. A name must be the same in every run, so it holds no ids.
namespace outboxlab::drill::http {

/// Such as "GET http://orders/orders/?" for the target "/orders/7?full=1".
std::string request_name(std::string_view method, const std::string& host, std::string_view target);

/// The first two words in the bytes of an unknown protocol. In most protocols, they are the command and its subject.
std::string leading_words(std::string_view bytes);

}  // namespace outboxlab::drill::http
