#include "drill/runner/requests.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/uuid/name_generator_sha1.hpp>
#include <boost/uuid/uuid_io.hpp>

namespace outboxlab::drill {
namespace {

using namespace std::chrono_literals;

/// Fills in {token}, {key} and {number}. The values have only letters, digits and dashes, so they need no escaping.
std::string filled(std::string text, const sim::request& work, const std::string& token) {
  boost::replace_all(text, "{token}", token);
  boost::replace_all(text, "{key}", sim::labels{}.label(work.key));
  boost::replace_all(text, "{number}", std::to_string(number(work.id)));
  return text;
}

template <class Value>
bool has_result(const Value& future, sim::duration patience = {}) {
  return future.wait_for(patience) == std::future_status::ready;
}

}  // namespace

request_sender::~request_sender() {
  given_up_ = true;
  std::ranges::for_each(sent_, [](const auto& each) { each.second.wait(); });
}

void request_sender::send(const sim::request& work, const std::string& token) {
  const sending& how = programs_.drill().file.send;
  const std::string text = filled(*how.texts.at(work.kind), work, token);
  const std::vector<std::size_t> takers =
      programs_.drill().nodes.copies_of(how.by == sending::way::to ? how.target.text : sender_name);
  const std::size_t taker = takers.empty() ? 0 : takers[sent_.size() % takers.size()];
  const auto place = [=, this, &how]() -> answer {
    if (how.by == sending::way::to) {
      return post(programs_.look().nodes[taker].port, text, work, token);
    }
    if (how.by == sending::way::run) {
      return run(taker, text);
    }
    try {
      if (how.by == sending::way::sql) {
        servers_.database().execute(text);
      } else {
        publish(text, work, token);
      }
      return std::nullopt;
    } catch (const std::runtime_error& refusal) {
      return fmt::format("fails: {}", refusal.what());
    }
  };
  sent_.emplace_back(work, std::async(std::launch::async, place));
  // Here each publish counts as the request's commit. Wait for the publish, so that the commit order is known.
  if (how.by == sending::way::publish) {
    sent_.back().second.wait();
  }
}

request_sender::answer request_sender::post(const std::string& port, const std::string& body, const sim::request& work,
                                            const std::string& token) {
  const sending& how = programs_.drill().file.send;
  httplib::Headers headers;
  for (const auto& [name, value] : how.headers) {
    headers.emplace(name, filled(value, work, token));
  }
  const char* type = headers.contains("Content-Type") ? "" : "application/json";
  httplib::Client client("127.0.0.1", std::stoi(port));
  client.set_read_timeout(24h);
  while (!given_up_) {
    auto posted =
        std::async(std::launch::async, [&] { return client.Post(filled(how.path, work, token), headers, body, type); });
    while (!has_result(posted, 20ms)) {
      if (given_up_) {
        client.stop();
      }
    }
    if (const httplib::Result result = posted.get()) {
      return result->status < 300
                 ? answer()
                 : fmt::format("is answered with {} {}", result->status, sim::printable(result->body.substr(0, 300)));
    } else if (result.error() != httplib::Error::Connection) {  // NOLINT(readability-else-after-return)
      return "gets no answer: the connection is closed";
    }
    // The connection failed, so the program is restarting and has not received the request. Try again.
    std::this_thread::sleep_for(20ms);
  }
  return "is never taken";
}

request_sender::answer request_sender::run(std::size_t node, const std::string& command) {
  programs_.start(node, command);
  for (; !given_up_; std::this_thread::sleep_for(20ms)) {
    if (const node_status status = programs_.look().nodes[node]; !status.running) {
      return status.exit_code == 0 ? answer() : fmt::format("exits with code {}", status.exit_code);
    }
  }
  return "never ends";
}

void request_sender::publish(const std::string& body, const sim::request& work, const std::string& token) {
  const sending& how = programs_.drill().file.send;
  const std::string id = to_string(boost::uuids::name_generator_sha1(boost::uuids::ns::oid())(token));
  servers_.broker().publish({how.exchange, how.target.text, sim::labels{}.label(work.key), id, body});
}

bool request_sender::all_answered() const {
  return std::ranges::all_of(sent_, [](const auto& each) { return has_result(each.second); });
}

message_set request_sender::outrun() const {
  message_set found = 0;
  for (const auto& [work, answered] : sent_) {
    const auto has_won = [&lost = work](const auto& rival) {
      return rival.first.at == lost.at && rival.first.key == lost.key && has_result(rival.second) &&
             !rival.second.get();
    };
    found |= has_result(answered) && answered.get() && std::ranges::any_of(sent_, has_won) ? set_of(work.id) : 0;
  }
  return found;
}

std::optional<std::string> request_sender::first_refusal() const {
  for (const auto& [work, answered] : sent_) {
    if (work.kind == sim::number(request_kind::commit) && has_result(answered) && answered.get() &&
        (outrun() & set_of(work.id)) == 0) {
      return answered.get();
    }
  }
  return std::nullopt;
}

}  // namespace outboxlab::drill
