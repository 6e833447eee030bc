#pragma once

#include <filesystem>
#include <set>

#include "files/input/spelling.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::files {

/// The folder where the findings of one scenario or drill are saved, as STEM.CLAIM.toml or STEM.CLAIM.MORE.toml. Files
/// of earlier runs move to the subfolder "stale", so they are neither lost nor mistaken for this run's.
class findings_folder {
 public:
  /// STEM is the scenario's name, from `source`. If it is taken, STEM~2, STEM~3 and so on are used. A STEM is taken if
  /// one of the `inputs` has it, or if another scenario's finding has it.
  findings_folder(std::filesystem::path folder, const std::string& source, const std::vector<sim::claim>& claims,
                  const std::vector<std::string>& inputs = {});

  /// Saves `text` as STEM.`name`.toml, and returns the file's path.
  std::filesystem::path save(const std::string& name, const std::string& text);

  /// Moves the files of earlier runs to "stale", and returns their number. Call it after the last `save`.
  std::size_t set_aside_the_rest();

  /// The files in the folder that belong to this scenario or drill.
  [[nodiscard]] std::vector<std::filesystem::path> files_of_stem() const;
  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  [[nodiscard]] std::filesystem::path stale() const { return folder_ / "stale"; }

 private:
  [[nodiscard]] bool is_from_source(const std::filesystem::path& file) const;
  void set_aside(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  words claims_;
  /// The last line of each saved file. This line names the scenario or drill that the file came from.
  std::string signature_;
  std::string stem_;
  std::set<std::filesystem::path> saved_;
};

}  // namespace outboxlab::files
