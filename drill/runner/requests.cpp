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
  for (const auto& [work, answered] : sent_) {
    while (!has_result(answered, 5ms)) {
      std::ranges::for_each(interrupts_, [](const auto& each) { each(); });
    }
  }
}

void request_sender::send(const sim::request& work, const std::string& token) {
  const sending& how = programs_.drill().file.send;
  const std::string text = filled(*how.texts.at(work.kind), work, token);
  programs_.time().note_activity();
  if (how.by == sending::way::to || how.by == sending::way::run) {
    const std::vector<std::size_t> takers =
        programs_.drill().nodes.copies_of(how.by == sending::way::to ? how.target.text : sender_name);
    const std::size_t taker = takers[sent_.size() % takers.size()];
    sent_.emplace_back(work, how.by == sending::way::to ? post(taker, text, work, token) : run(taker, text));
    return;
  }
  const std::size_t database = programs_.drill().file.observe.committed.database;
  sent_.emplace_back(work, in_background(std::nullopt, [=, this, &how]() -> answer {
                       try {
                         if (how.by == sending::way::sql) {
                           servers_.databases().at(database)->execute(text);
                         } else {
                           publish(text, work, token);
                         }
                         return std::nullopt;
                       } catch (const std::runtime_error& refusal) {
                         return fmt::format("fails: {}", refusal.what());
                       }
                     }));
  // Here each publish counts as the request's commit. Wait for the publish, so that the commit order is known.
  if (how.by == sending::way::publish) {
    sent_.back().second.wait();
  }
}

std::future<request_sender::answer> request_sender::in_background(std::optional<std::size_t> node,
                                                                  std::function<answer()> work) {
  const auto is_watched = std::make_shared<std::promise<void>>();
  std::future<void> watching = is_watched->get_future();
  std::future<answer> result = std::async(std::launch::async, [=, this, work = std::move(work)] {
    answer given;
    const auto watched_work = [&] {
      const std::shared_ptr<void> watched = programs_.time().watch_this_thread();
      is_watched->set_value();
      given = work();
    };
    if (node) {
      programs_.in_network_of(*node, watched_work);
    } else {
      watched_work();
    }
    return given;
  });
  while (!has_result(watching, 20ms) && !has_result(result)) {
  }
  return result;
}

std::future<request_sender::answer> request_sender::post(std::size_t node, const std::string& body,
                                                         const sim::request& work, const std::string& token) {
  const sending& how = programs_.drill().file.send;
  httplib::Request request{.method = how.method, .path = filled(how.path, work, token), .body = body};
  for (const auto& [name, value] : how.headers) {
    request.headers.emplace(name, filled(value, work, token));
  }
  if (!request.has_header("Content-Type")) {
    request.set_header("Content-Type", "application/json");
  }
  const auto client = std::make_shared<httplib::Client>("127.0.0.1", std::stoi(programs_.look().nodes[node].port));
  client->set_read_timeout(24h);
  client->set_tcp_nodelay(true);
  interrupts_.emplace_back([client] { client->stop(); });
  return in_background(node, [=, this]() -> answer {
    // If the connection fails, the program is restarting and has not received the request. Try again.
    for (; !given_up_; std::this_thread::sleep_for(5ms)) {
      const httplib::Result result = client->send(request);
      if (result) {
        return result->status < 300
                   ? answer()
                   : fmt::format("is answered with {} {}", result->status, sim::printable(result->body.substr(0, 300)));
      }
      if (result.error() != httplib::Error::Connection) {
        return "gets no answer: the connection is closed";
      }
    }
    return "is never taken";
  });
}

std::future<request_sender::answer> request_sender::run(std::size_t node, const std::string& command) {
  programs_.start(node, command);
  return std::async(std::launch::async, [this, node]() -> answer {
    for (; !given_up_; std::this_thread::sleep_for(20ms)) {
      if (const node_status status = programs_.look().nodes[node]; !status.running) {
        return status.exit_code == 0 ? answer() : fmt::format("exits with code {}", status.exit_code);
      }
    }
    return "never ends";
  });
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
