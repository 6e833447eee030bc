#include "servers/process/scratch_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <mutex>

namespace outboxlab::servers {
namespace {

void hand_over(const std::filesystem::path& made) {
  if (::geteuid() == 0 && ::chown(made.c_str(), nobody, nobody) != 0) {
    throw std::system_error(errno, std::generic_category(), made);
  }
}

/// The name of the file that marks a scratch folder. The file is made only after the folder is locked.
constexpr const char* scratch_mark = ".outboxlab-scratch";

/// Locks a folder. Returns the descriptor that holds the lock, or -1 if the folder is already locked.
int lock(const std::filesystem::path& folder) {
  const int opened = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (opened >= 0 && ::flock(opened, LOCK_EX | LOCK_NB) != 0) {
    ::close(opened);
    return -1;
  }
  return opened;
}

/// Removes the mark last. If the removal fails or the lab is killed before that, its next run still finds the folder.
void remove_marked_folder(const std::filesystem::path& folder) {
  std::error_code failed;
  for (std::filesystem::directory_iterator each(folder, failed); each != end(each); each.increment(failed)) {
    if (each->path().filename() != scratch_mark) {
      remove_all(each->path(), failed);
    }
    if (failed) {
      return;
    }
  }
  remove_all(folder, failed);
}

/// Removes the scratch folders of a lab that was killed. Such folders are marked, but no longer locked.
void remove_abandoned_folders() {
  std::error_code not_ours;
  for (const auto& each : std::filesystem::directory_iterator(std::filesystem::temp_directory_path(), not_ours)) {
    if (each.path().filename().string().starts_with("outboxlab-") && exists(each.path() / scratch_mark, not_ours)) {
      if (const int held = lock(each.path()); held >= 0) {
        remove_marked_folder(each.path());
        ::close(held);
      }
    }
  }
}

}  // namespace

scratch_folder::scratch_folder() {
  static std::once_flag first;
  std::call_once(first, remove_abandoned_folders);
  std::string name = std::filesystem::temp_directory_path() / "outboxlab-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), name);
  }
  path_ = std::filesystem::absolute(name);
  hand_over(path_);
  lock_ = lock(path_);
  std::ofstream(path_ / scratch_mark).close();
}

scratch_folder::~scratch_folder() {
  remove_marked_folder(path_);
  ::close(lock_);
}

std::string scratch_folder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name) << text;
  hand_over(path_ / name);
  return path_ / name;
}

void scratch_folder::copy_from(const scratch_folder& other, const std::string& name) const {
  remove_all(path_ / name);
  copy(other.path_ / name, path_ / name, std::filesystem::copy_options::recursive);
  hand_over(path_ / name);
  std::ranges::for_each(std::filesystem::recursive_directory_iterator(path_ / name), hand_over);
}

void scratch_folder::make_folder(const std::string& name) const {
  create_directory(path_ / name);
  hand_over(path_ / name);
}

}  // namespace outboxlab::servers
