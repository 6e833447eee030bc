#include "drill/protocols/protocol.hpp"

#include "drill/protocols/rabbitmq/virtual_host.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::drill::rabbitmq {
namespace {

/// A drill's RabbitMQ server. Each worker gets a virtual host of its own.
class broker_server final : public server {
 public:
  explicit broker_server(server_settings settings) : settings_(std::move(settings)) {}

  std::size_t check(std::size_t workers) override {
    if (!settings_.address.empty()) {
      login_.emplace(settings_.address);
    } else if (!servers::rabbitmq_server::installed()) {
      throw input_error("--amqp", "give a URL, or install Debian's package rabbitmq-server");
    }
    return workers;
  }

  void start(std::size_t workers, const progress& report) override {
    std::vector<std::string> names;
    while (names.size() <= workers) {
      names.push_back(settings_.name_of_part(names.size()));
    }
    if (!login_) {
      login_.emplace(throwaway_.emplace(report, names).url());
      return;
    }
    for (const std::string& each : names) {
      report("making virtual hosts");
      make_vhost(*login_, each);
    }
  }

  std::optional<endpoint> endpoint_for_setup() override {
    return endpoint_of(login_.value(), settings_.name_of_part(0), of_setup_);
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    return open_virtual_host(login_.value(), settings_.name_of_part(number), of_setup_.look());
  }

  void remove_parts() const override {
    // The virtual hosts were made in order, so stop at the first one that is missing.
    for (std::size_t number = 0; login_ && remove_vhost(*login_, settings_.name_of_part(number)); ++number) {
    }
  }

  [[nodiscard]] std::string password() const override { return login_.value().password; }

 private:
  server_settings settings_;
  std::optional<servers::rabbitmq_server> throwaway_;
  std::optional<broker_login> login_;
  queue_book of_setup_;
};

}  // namespace
}  // namespace outboxlab::drill::rabbitmq

namespace outboxlab::drill {

extern const protocol rabbitmq_protocol{.title = "RabbitMQ",
                                        .role = server_role::broker,
                                        .flag = "--amqp",
                                        .variables = "AMQP_URL",
                                        .without_tls = "amqp://, not amqps://",
                                        .queue_key = "queue",
                                        .publish_call = rabbitmq::publish_call,
                                        .delivery_call = rabbitmq::delivery_call,
                                        .make_server = make<rabbitmq::broker_server>};

}  // namespace outboxlab::drill
