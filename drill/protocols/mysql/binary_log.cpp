#include "drill/protocols/mysql/binary_log.hpp"

#include <fstream>

namespace outboxlab::drill::mysql {

std::set<binary_log::place> binary_log::ends_of_files() const {
  std::set<place> ends;
  std::error_code gone;
  for (const auto& each : std::filesystem::directory_iterator(server_.log_folder(), gone)) {
    // The log's files are numbered. MariaDB keeps other files beside them.
    if (const std::uint64_t size = each.file_size(gone); !gone && std::isdigit(each.path().string().back()) != 0) {
      ends.emplace(each.path(), size);
    }
  }
  return ends;
}

void binary_log::note_growth() {
  if (const std::set<place> ends = ends_of_files(); !ends.empty()) {
    const std::scoped_lock lock(guard_);
    growth_.try_emplace(*ends.rbegin(), time_.now());
  }
}

moment binary_log::time_of(const place& commit) {
  const std::scoped_lock lock(guard_);
  const auto first = growth_.lower_bound(commit);
  return first != growth_.end() ? first->second : time_.now();
}

std::vector<logged_change> binary_log::take(const std::string& database) {
  for (const place& end : ends_of_files()) {
    if (end > read_to_) {
      read_up_to(end);
    }
  }
  std::vector<logged_change> found;
  for (std::size_t& next = taken_[database]; next < changes_.size(); ++next) {
    if (changes_[next].database.empty() || changes_[next].database == database) {
      found.push_back(changes_[next].change);
    }
  }
  return found;
}

void binary_log::read_up_to(const place& end) {
  constexpr std::uint64_t first_event = 4;
  listing_.position = end.first == read_to_.first ? listing_.position : first_event;
  const std::filesystem::path listed = server_.folder().path() / "listing";
  const auto [exit_code, output] = servers::run_command(
      {{servers::mysql::installation::find().log_reader, "--no-defaults", "--verbose", "--base64-output=DECODE-ROWS",
        "--start-position=" + std::to_string(listing_.position), "--result-file=" + listed.string(), end.first},
       "/"},
      [] {});
  // The tool may fail if the server is writing an event just then. The next call reads that transaction again.
  if (exit_code != 0 && file_size(end.first) == end.second) {
    throw std::runtime_error("the lab cannot read MySQL's binary log: " + output.substr(0, 500));
  }
  std::ifstream text(listed);
  for (listed_change& each : listing_.read(text)) {
    each.change.committed_at = time_of({end.first, each.end});
    changes_.push_back(std::move(each));
  }
  read_to_ = end;
}

}  // namespace outboxlab::drill::mysql
