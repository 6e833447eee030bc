#include "drill/config/finding_file.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <sstream>

#include "drill/faults/points.hpp"
#include "files/input/overrides.hpp"

namespace outboxlab::drill {

using files::spelling_in;

std::string finding_text(const drill_file& from, const sim::plan& planned, const std::string& story,
                         const std::filesystem::path& folder, std::size_t claim) {
  toml::table saved = *from.document;
  for (const char* key : {"format", "folder", "recorded", "request", "inject"}) {
    saved.erase(spelling_in(saved, key));
  }
  saved.insert("format", scenarios::file_format);
  saved.insert("folder", proximate(from.folder, absolute(folder)).string());
  std::string text = "# " + boost::replace_all_copy(boost::trim_right_copy(story), "\n", "\n# ") + "\n\n" +
                     (std::ostringstream() << saved).str() + "\n" + scenarios::recording_text(from.claims[claim].name);
  for (const sim::request& each : planned.requests) {
    text += fmt::format("\n[[request]]\nkey = \"{}\"\nkind = \"{}\"\nwave = {}\n", sim::labels{}.label(each.key),
                        request_kinds[each.kind], 1 + each.at / one_wave);
  }
  for (const sim::fault& each : planned.faults) {
    const wire_point& at = on_wire(each.at);
    text += fmt::format(
        "\n[[inject]]\nnode = \"{}\"\nat = {}\n{}nth = {}\ndo = \"{}\"\n", at.program, files::toml_string(at.place()),
        each.message != sim::message_id::none ? fmt::format("message = {}\n", number(each.message)) : "", each.nth,
        each.kind->name);
    text += each.kind->has_length ? fmt::format("for = \"{}\"\n", sim::exact_text(each.length)) : "";
  }
  return text;
}

}  // namespace outboxlab::drill
