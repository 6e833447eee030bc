#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

namespace outboxlab::servers {

/// The user id for servers when the lab runs as root. It is needed because PostgreSQL refuses to run as root.
inline constexpr uid_t nobody = 65534;

/// A temporary folder that only the servers' user may enter. It is removed when this object is destroyed, or, if the
/// lab is killed, the next time that the lab runs.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Writes a file in the folder, owned by the servers' user. Returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;
  /// Replaces the subfolder `name` with a copy of that of `other`, owned by the servers' user.
  void copy_from(const scratch_folder& other, const std::string& name) const;
  /// Makes an empty subfolder, owned by the servers' user.
  void make_folder(const std::string& name) const;

 private:
  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace outboxlab::servers
