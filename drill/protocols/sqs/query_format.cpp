#include <fmt/format.h>

#include <boost/algorithm/hex.hpp>
#include <boost/algorithm/string.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "drill/protocols/sqs/wire_format.hpp"

namespace outboxlab::drill::sqs {
namespace {

/// One field of a form. A batch's fields have names such as "SendMessageBatchRequestEntry.2.Id".
struct form_field {
  explicit form_field(const std::string& field)
      : name(field.substr(0, field.find('='))), encoded(field.substr(name.size())) {
    constexpr std::string_view mark = "RequestEntry.";
    if (const std::size_t found = name.find(mark); found != std::string::npos) {
      list = name.substr(0, found + mark.size());
      entry = std::strtoul(&name[list.size()], nullptr, 10);
      name.erase(0, name.find('.', list.size()) + 1);
    }
  }

  [[nodiscard]] std::string value() const {
    std::string decoded;
    for (std::size_t at = 1; at < encoded.size(); ++at) {
      const std::string digits = encoded.substr(at + 1, 2);
      const bool is_escape = encoded[at] == '%' && digits.size() == 2 && boost::all(digits, boost::is_xdigit());
      decoded += is_escape ? boost::algorithm::unhex(digits) : std::string(1, encoded[at] == '+' ? ' ' : encoded[at]);
      at += is_escape ? 2 : 0;
    }
    return decoded;
  }

  [[nodiscard]] std::string text() const {
    return (entry > 0 ? fmt::format("{}{}.", list, entry) : "") + name + encoded;
  }

  std::string name;
  /// The value as it was sent, with the "=" before it.
  std::string encoded;
  std::string list;
  /// The number of the batch's entry, which starts at 1; or 0.
  std::size_t entry = 0;
};

std::vector<form_field> fields_in(const std::string& form) {
  std::vector<std::string> parts;
  boost::split(parts, form, boost::is_any_of("&"));
  return {parts.begin(), parts.end()};
}

std::string form_of(const std::vector<form_field>& fields) {
  std::string form;
  std::ranges::for_each(fields, [&form](const form_field& each) { form += (form.empty() ? "" : "&") + each.text(); });
  return form;
}

nlohmann::json message_in(const boost::property_tree::ptree& element) {
  nlohmann::json message = nlohmann::json::object();
  for (const auto& [name, part] : element) {
    if (name == "MessageAttribute") {
      for (const auto& [key, text] : part.get_child("Value")) {
        message["MessageAttributes"][part.get("Name", "")][key] = text.data();
      }
    } else if (name != "MessageAttributes") {
      message[name] = part.data();
    }
  }
  return message;
}

class query_calls final : public wire_format {
 public:
  [[nodiscard]] sqs_request read(const http_message& request) const override {
    constexpr std::size_t most_entries = 10;
    std::string url = request.target.substr(0, request.target.find('?'));
    sqs_request found{.entries = {{.values = {""}}}};
    for (const form_field& each :
         fields_in(request.body.empty() ? request.target.substr(request.target.find('?') + 1) : request.body)) {
      const std::size_t index = std::clamp<std::size_t>(each.entry, 1, most_entries) - 1;
      found.entries.resize(std::max(found.entries.size(), index + 1), {.values = {""}});
      request_entry& entry = found.entries[index];
      const std::map<std::string_view, std::string*> places{{"Action", &found.action},
                                                            {"QueueUrl", &url},
                                                            {"Id", &entry.id},
                                                            {"ReceiptHandle", &entry.receipt},
                                                            {"MessageBody", &entry.values.back()}};
      if (const auto place = places.find(each.name); place != places.end()) {
        *place->second = each.value();
      } else if (each.name.ends_with(".StringValue")) {
        entry.values.insert(entry.values.end() - 1, each.value());
      } else if (each.name == "VisibilityTimeout") {
        found.visibility = std::max(found.visibility, std::strtol(each.value().c_str(), nullptr, 10));
      }
    }
    found.queue = url.substr(url.rfind('/') + 1);
    return found;
  }

  [[nodiscard]] std::string without_entry(const std::string& request, std::size_t index) const override {
    std::vector<form_field> fields = fields_in(request);
    std::erase_if(fields, [index](const form_field& each) { return each.entry == index + 1; });
    std::ranges::for_each(fields, [index](form_field& each) { each.entry -= each.entry > index ? 1 : 0; });
    return form_of(fields);
  }

  [[nodiscard]] std::string with_delay(const std::string& request, std::size_t index, long seconds) const override {
    std::vector<form_field> fields = fields_in(request);
    const bool is_batch = std::ranges::any_of(fields, [](const form_field& each) { return each.entry > 0; });
    const form_field delay(fmt::format(
        "{}DelaySeconds={}", is_batch ? fmt::format("SendMessageBatchRequestEntry.{}.", index + 1) : "", seconds));
    std::erase_if(fields,
                  [&delay](const form_field& each) { return each.name == delay.name && each.entry == delay.entry; });
    fields.push_back(delay);
    return form_of(fields);
  }

  [[nodiscard]] std::vector<nlohmann::json> messages_in(const std::string& reply) const override try {
    boost::property_tree::ptree document;
    std::istringstream text(reply);
    read_xml(text, document);
    std::vector<nlohmann::json> messages;
    for (const auto& [name, element] : document.get_child("ReceiveMessageResponse.ReceiveMessageResult")) {
      messages.push_back(message_in(element));
    }
    return messages;
  } catch (const boost::property_tree::ptree_error& /*an_error_and_no_list*/) {
    return {};
  }

  [[nodiscard]] std::string without_message(const std::string& reply, std::size_t index) const override {
    const auto start = boost::find_nth(reply, "<Message>", static_cast<int>(index));
    const auto end = boost::find_nth(reply, "</Message>", static_cast<int>(index));
    return std::string(reply.begin(), start.begin()) + std::string(end.end(), reply.end());
  }

  // An entry's id has only letters, digits, "-" and "_", so it needs no escaping.
  [[nodiscard]] std::string with_failure(const std::string& reply, const std::string& action,
                                         const std::string& id) const override {
    const std::string end = fmt::format("</{}Result>", action);
    return boost::replace_first_copy(
        boost::contains(reply, end) ? reply : fmt::format("<{0}Response><{0}Result></{0}Result></{0}Response>", action),
        end,
        fmt::format("<BatchResultErrorEntry><Id>{}</Id><SenderFault>false</SenderFault><Code>InternalError</Code>"
                    "</BatchResultErrorEntry>{}",
                    id, end));
  }

  [[nodiscard]] http_message response(std::string_view status) const override {
    return {.head = "HTTP/1.1 " + std::string(status) + "\r\n", .fields = {{"content-type", "text/xml"}}};
  }

  [[nodiscard]] std::string internal_error() const override {
    return "<ErrorResponse><Error><Type>Receiver</Type><Code>InternalError</Code>"
           "<Message>a fault injected by outboxlab</Message></Error></ErrorResponse>";
  }
};

}  // namespace

const wire_format& query_format() {
  static const query_calls format;
  return format;
}

}  // namespace outboxlab::drill::sqs
