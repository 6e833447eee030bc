#include "drill/protocols/protocol.hpp"

#include "drill/protocols/rabbitmq/virtual_host.hpp"
#include "servers/rabbitmq/server.hpp"

namespace outboxlab::drill::rabbitmq {
namespace {

/// A drill's RabbitMQ. Each worker gets a virtual host of its own, either on one shared server or on a server of its
/// own.
class broker_server final : public server {
 public:
  explicit broker_server(server_settings settings) : settings_(std::move(settings)) {
    if (settings_.is_declared) {
      options_ = {.vhosts = {settings_.text_of("vhost", "/")},
                  .user = settings_.text_of("user", "guest"),
                  .password = settings_.text_of("password", "guest")};
    }
  }

  std::size_t check(std::size_t workers) override {
    if (!settings_.address.empty()) {
      logins_.emplace_back(settings_.address);
    } else if (!servers::rabbitmq_server::installed()) {
      throw input_error("--amqp", "give a URL, or install Debian's package rabbitmq-server");
    }
    return workers;
  }

  void start(std::size_t workers, const progress& report) override {
    // A server of the worker's own has one virtual host, which `setup` uses too.
    while (options_.vhosts.size() < (settings_.is_per_worker ? 1 : workers + 1)) {
      options_.vhosts.push_back(settings_.name_of_part(options_.vhosts.size()));
    }
    if (!logins_.empty()) {
      for (const std::string& each : options_.vhosts) {
        report("making virtual hosts");
        make_vhost(logins_.front(), each);
      }
      return;
    }
    throwaways_ = start_together(settings_.is_per_worker ? workers : 1, report,
                                 [this](std::size_t number, const progress& own_report) {
                                   servers::rabbitmq_options own = options_;
                                   own.confined_by = settings_.confinements_for(number);
                                   return std::make_unique<servers::rabbitmq_server>(own_report, own);
                                 });
    std::ranges::for_each(throwaways_, [this](const auto& each) { logins_.emplace_back(each->url()); });
  }

  std::optional<endpoint> endpoint_for_setup() override {
    return endpoint_of(logins_.front(), options_.vhosts.front(), of_setup_);
  }

  std::unique_ptr<server_part> make_part(std::size_t number) override {
    const worker_clock& time = *settings_.clocks.at(number - 1);
    return settings_.is_per_worker
               ? open_virtual_host(logins_.at(number - 1), options_.vhosts.front(), of_setup_.look(), time,
                                   throwaways_.at(number - 1).get())
               : open_virtual_host(logins_.front(), options_.vhosts.at(number), of_setup_.look(), time, nullptr);
  }

  void remove_parts() const override {
    // The virtual hosts were made in order, so stop at the first one that is missing.
    for (std::size_t number = 0; !logins_.empty() && remove_vhost(logins_.front(), settings_.name_of_part(number));
         ++number) {
    }
  }

  [[nodiscard]] std::string password() const override { return logins_.front().password; }

 private:
  server_settings settings_;
  servers::rabbitmq_options options_;
  std::vector<std::unique_ptr<servers::rabbitmq_server>> throwaways_;
  std::vector<broker_login> logins_;
  queue_book of_setup_;
};

toml::table keys_for(const compose_server& service) {
  return toml::table{{"user", service.first_of({"RABBITMQ_DEFAULT_USER", "RABBITMQ_USERNAME"}, "guest")},
                     {"password", service.first_of({"RABBITMQ_DEFAULT_PASS", "RABBITMQ_PASSWORD"}, "guest")},
                     {"vhost", service.first_of({"RABBITMQ_DEFAULT_VHOST", "RABBITMQ_VHOST"}, "/")}};
}

}  // namespace
}  // namespace outboxlab::drill::rabbitmq

namespace outboxlab::drill {

extern const protocol rabbitmq_protocol{
    .title = "RabbitMQ",
    .role = server_role::broker,
    .kind = "rabbitmq",
    .usual_port = 5672,
    .keys = {"user", "password", "vhost"},
    .is_default = true,
    .images = {"rabbitmq"},
    .keys_for = rabbitmq::keys_for,
    .flag = "--amqp",
    .variables = "AMQP_URL",
    .without_tls = "amqp://, not amqps://",
    .how_to = {.confirm = "turn on publisher confirms (confirm_delivery, confirmSelect or a confirm channel), and wait "
                          "for the confirm",
               .retry = "reject the delivery with requeue, or exit without acknowledging it",
               .persist = "declare the queue durable, and publish with delivery mode 2"},
    .queue_key = "queue",
    .publish_calls = {rabbitmq::publish_call},
    .delivery_calls = {rabbitmq::delivery_call},
    .make_server = make<rabbitmq::broker_server>};

}  // namespace outboxlab::drill
