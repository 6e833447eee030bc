#include "drill/protocols/sqs/wire_format.hpp"

namespace outboxlab::drill::sqs {
namespace {

using nlohmann::json;

json object_in(const std::string& body) {
  json parsed = json::parse(body, nullptr, false);
  return parsed.is_object() ? parsed : json::object();
}

std::vector<json> list_at(const json& object, const char* key) {
  return object.contains(key) && object[key].is_array() ? object[key].get<std::vector<json>>() : std::vector<json>();
}

class json_calls final : public wire_format {
 public:
  [[nodiscard]] sqs_request read(const http_message& request) const override {
    const json given = object_in(request.body);
    const std::string& target = request.fields.at("x-amz-target");
    const std::string url = text_at(given, "QueueUrl");
    sqs_request found{target.substr(target.rfind('.') + 1), url.substr(url.rfind('/') + 1)};
    for (const json& each : given.contains("Entries") ? list_at(given, "Entries") : std::vector{given}) {
      found.entries.push_back({text_at(each, "Id"), text_at(each, "ReceiptHandle"), values_of(each, "MessageBody")});
      if (each.contains("VisibilityTimeout") && each["VisibilityTimeout"].is_number_integer()) {
        found.visibility = std::max(found.visibility, each["VisibilityTimeout"].get<long>());
      }
    }
    return found;
  }

  [[nodiscard]] std::string without_entry(const std::string& request, std::size_t index) const override {
    json given = object_in(request);
    given["Entries"].erase(index);
    return given.dump();
  }

  [[nodiscard]] std::string with_delay(const std::string& request, std::size_t index, long seconds) const override {
    json given = object_in(request);
    (given.contains("Entries") ? given["Entries"][index] : given)["DelaySeconds"] = seconds;
    return given.dump();
  }

  [[nodiscard]] std::vector<json> messages_in(const std::string& reply) const override {
    return list_at(object_in(reply), "Messages");
  }

  [[nodiscard]] std::string without_message(const std::string& reply, std::size_t index) const override {
    json given = object_in(reply);
    given["Messages"].erase(index);
    // SQS leaves an empty list out.
    return given["Messages"].empty() ? "{}" : given.dump();
  }

  [[nodiscard]] std::string with_failure(const std::string& reply, const std::string& /*action*/,
                                         const std::string& id) const override {
    json given = object_in(reply);
    given.emplace("Successful", json::array());
    given["Failed"].push_back({{"Id", id}, {"SenderFault", false}, {"Code", "InternalError"}});
    return given.dump();
  }

  [[nodiscard]] http_message response(std::string_view status) const override {
    return {.head = "HTTP/1.1 " + std::string(status) + "\r\n",
            .fields = {{"content-type", "application/x-amz-json-1.0"}}};
  }

  [[nodiscard]] std::string internal_error() const override {
    return R"({"__type": "com.amazonaws.sqs#InternalError", "message": "a fault injected by outboxlab"})";
  }
};

}  // namespace

const wire_format& json_format() {
  static const json_calls format;
  return format;
}

std::vector<std::string> values_of(const json& message, const char* body_key) {
  std::vector<std::string> values;
  for (const json& each : message.contains("MessageAttributes") ? message["MessageAttributes"] : json::array()) {
    values.push_back(text_at(each, "StringValue"));
  }
  values.push_back(text_at(message, body_key));
  return values;
}

}  // namespace outboxlab::drill::sqs
