#pragma once

#include <filesystem>
#include <set>

#include "files/input/spelling.hpp"
#include "sim/core/claim.hpp"

namespace outboxlab::files {

/// Where one scenario's or drill's findings are saved, as STEM.CLAIM.toml or STEM.CLAIM.MORE.toml. It loses no file,
/// and leaves none that could be taken for this run's: those of earlier runs move to the folder "stale" inside it.
class findings_folder {
 public:
  /// The stem is that of `source`, a file or a catalog name. If a file that did not come from it has that stem, or one
  /// of the `inputs` has, it gets "~2" or a higher number.
  findings_folder(std::filesystem::path folder, const std::string& source, const std::vector<sim::claim>& claims,
                  const std::vector<std::string>& inputs = {});

  /// `name` is the part between the stem and ".toml". Returns the file's path.
  std::filesystem::path save(const std::string& name, const std::string& text);

  /// Call it after the last `save`. Returns how many files of earlier runs it has moved.
  std::size_t set_aside_the_rest();

  [[nodiscard]] const std::filesystem::path& path() const { return folder_; }
  [[nodiscard]] std::filesystem::path stale() const { return folder_ / "stale"; }

 private:
  [[nodiscard]] std::vector<std::filesystem::path> files_of_stem() const;
  [[nodiscard]] bool is_from_source(const std::filesystem::path& file) const;
  void set_aside(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  words claims_;
  /// The last line of each file, which says where it came from.
  std::string signature_;
  std::string stem_;
  std::set<std::filesystem::path> saved_;
};

}  // namespace outboxlab::files
