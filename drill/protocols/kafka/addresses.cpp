#include "drill/protocols/kafka/addresses.hpp"

namespace outboxlab::drill::kafka {
namespace {

/// Replaces parts of a frame, from left to right. Positions are counted in bytes from the end of the frame.
class frame_editor {
 public:
  explicit frame_editor(std::string_view frame) : rest_(frame) {}

  void replace(std::size_t from, std::size_t to, const std::string& with) {
    made_.append(rest_.substr(0, rest_.size() - from)).append(with);
    rest_.remove_prefix(rest_.size() - to);
  }

  std::string result() && {
    made_ += rest_;
    return made_.replace(0, 4, big_endian(made_.size() - 4, 4));
  }

 private:
  std::string_view rest_;
  std::string made_;
};

/// Reads a broker's id, host and port, and replaces the host and port with those of the broker's proxy.
void redirect_broker(kafka_reader& body, frame_editor& edited, const kafka_directory& known) {
  const auto proxy = known.proxy_ports.find(body.number(4));
  const std::size_t from = body.rest().size();
  body.string();
  body.skip(4);
  if (proxy != known.proxy_ports.end()) {
    const std::string host = "127.0.0.1";
    const std::string length = body.is_flexible() ? big_endian(host.size() + 1, 1) : big_endian(host.size(), 2);
    edited.replace(from, body.rest().size(), length + host + big_endian(proxy->second, 4));
  }
}

void redirect_coordinators(kafka_reader& body, frame_editor& edited, const kafka_directory& known) {
  const auto skip_error = [&body] {
    body.skip(2);
    body.string(1);
  };
  body.skip(4, 1);  // The throttle time.
  if (body.version() < 4) {
    skip_error();
    redirect_broker(body, edited, known);
    return;
  }
  body.each([&] {
    body.string();  // The group or transactional id that the broker coordinates.
    redirect_broker(body, edited, known);
    skip_error();
  });
}

void learn_topics(kafka_reader& body, kafka_directory& known) {
  if (body.version() < 10) {
    return;
  }
  body.string();  // The cluster's id.
  body.skip(4);   // The controller.
  body.each([&] {
    body.skip(2);  // The error code.
    const std::string_view name = body.string();
    known.topic_names[std::string(body.bytes(16))] = name;
    body.skip(1);  // Whether the topic is internal.
    body.each([&] {
      body.skip(14);  // The error code, partition, leader and epoch. Three lists of replicas follow.
      body.numbers();
      body.numbers();
      body.numbers();
    });
    body.skip(4);  // The authorized operations.
  });
}

void cap_version(kafka_reader& body, frame_editor& edited) {
  const std::optional<int> newest = newest_version(static_cast<kafka_api>(body.number(2)));
  body.skip(2);  // The oldest supported version.
  const std::size_t from = body.rest().size();
  if (const auto offered = static_cast<int>(body.number(2)); newest && offered > *newest) {
    edited.replace(from, body.rest().size(), big_endian(static_cast<std::uint64_t>(*newest), 2));
  }
}

}  // namespace

std::string redirected(std::string_view frame, kafka_api api, kafka_reader body, kafka_directory& known) {
  frame_editor edited(frame);
  if (api == kafka_api::metadata) {
    body.skip(4, 3);  // The throttle time.
    body.each([&] {
      redirect_broker(body, edited, known);
      body.string(1);  // The broker's rack.
    });
    learn_topics(body, known);
  } else if (api == kafka_api::find_coordinator) {
    redirect_coordinators(body, edited, known);
  } else if (api == kafka_api::api_versions && body.number(2) == 0) {
    body.each([&] { cap_version(body, edited); });
  }
  return std::move(edited).result();
}

std::string without_last_tags(std::string_view frame, const kafka_reader& body) {
  frame_editor edited(frame);
  if (body.is_flexible() && body.rest().size() > 1) {
    edited.replace(body.rest().size(), 0, std::string(1, '\0'));
  }
  return std::move(edited).result();
}

}  // namespace outboxlab::drill::kafka
