#include "files/output/findings_folder.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "files/input/input_error.hpp"
#include "files/input/reading.hpp"
#include "files/output/writing.hpp"

namespace outboxlab::files {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view signature_lead = "\n# Found in: ";

/// The file's text, or nothing if the file is gone: another process may be working in the same folder.
std::optional<std::string> text_in(const fs::path& file) try {
  return start_of_file(file, 2 * largest_file);
} catch (const input_error& /*unreadable*/) {
  return exists(file) ? std::optional("") : std::nullopt;
}

}  // namespace

findings_folder::findings_folder(fs::path folder, const std::string& source, const std::vector<sim::claim>& claims,
                                 const std::vector<std::string>& inputs)
    : folder_(std::move(folder)), claims_(names_of(claims, &sim::claim::name)) {
  std::error_code unknown;
  const bool is_file = fs::is_regular_file(source, unknown);
  signature_ =
      fmt::format("{}{}\n", signature_lead,
                  sim::printable(is_file ? proximate(fs::absolute(source), fs::absolute(folder_)).string() : source));
  const auto is_taken = [&](const fs::path& file) {
    return !is_from_source(file) ||
           std::ranges::any_of(inputs, [&](const std::string& each) { return equivalent(file, each, unknown); });
  };
  const std::string plain = stem_ = fs::path(source).stem();
  for (int number = 2; std::ranges::any_of(files_of_stem(), is_taken); ++number) {
    stem_ = fmt::format("{}~{}", plain, number);
  }
}

std::vector<fs::path> findings_folder::files_of_stem() const {
  std::vector<fs::path> files;
  std::error_code not_yet_made;
  for (const fs::directory_entry& each : fs::directory_iterator(folder_, not_yet_made)) {
    const std::string name = each.path().stem();
    if (each.path().extension() == ".toml" && name.starts_with(stem_ + ".") && each.is_regular_file()) {
      std::vector<std::string> parts;
      boost::split(parts, name.substr(stem_.size() + 1), boost::is_any_of("."));
      // Skip a name with two claims. Checking a saved finding made that file, so its stem includes the first claim.
      if (parts.size() <= 2 && match(parts.front(), claims_) && (parts.size() == 1 || !match(parts.back(), claims_))) {
        files.push_back(each.path());
      }
    }
  }
  return files;
}

bool findings_folder::is_from_source(const fs::path& file) const {
  const std::optional<std::string> found = text_in(file);
  if (!found) {
    return true;
  }
  const std::string& text = *found;
  const std::string first_line = text.substr(0, text.find('\n'));
  const bool is_finding = first_line.starts_with("# ") &&
                          (first_line.ends_with(" is violated:") || first_line.ends_with(" is inconclusive:"));
  // Findings of the first release do not name their scenario. They count as coming from this source.
  return is_finding && (text.find(signature_lead) == std::string::npos || text.find(signature_) != std::string::npos);
}

void findings_folder::set_aside(const fs::path& file) const {
  // The new name has a hash of the text, so the move can overwrite only an identical file.
  const fs::path moved = stale() / fmt::format("{}.{:08x}.toml", file.stem().string(),
                                               std::hash<std::optional<std::string>>()(text_in(file)) >> 32);
  const auto logs_of = [](fs::path finding) { return finding.replace_extension("logs"); };
  create_directories(stale());
  std::error_code failed;
  rename(file, moved, failed);
  if (failed && failed != std::errc::no_such_file_or_directory) {
    throw input_error(file, "cannot be moved aside: " + failed.message());
  }
  if (exists(logs_of(file))) {
    remove_all(logs_of(moved));
    rename(logs_of(file), logs_of(moved));
  }
}

fs::path findings_folder::save(const std::string& name, const std::string& text) {
  fs::path file = *saved_.insert(folder_ / fmt::format("{}.{}.toml", stem_, name)).first;
  if (const auto earlier = text_in(file); earlier && earlier != text + signature_) {
    set_aside(file);
  }
  write_file(file, text + signature_);
  return file;
}

std::size_t findings_folder::set_aside_the_rest() {
  std::vector<fs::path> earlier = files_of_stem();
  std::erase_if(earlier, [this](const fs::path& each) { return saved_.contains(each); });
  std::ranges::for_each(earlier, [this](const fs::path& each) { set_aside(each); });
  return earlier.size();
}

}  // namespace outboxlab::files
