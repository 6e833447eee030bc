#include "servers/process/scratch_folder.hpp"

#include <gmock/gmock.h>
#include <sys/inotify.h>

#include <array>

#include "servers/process/descriptor.hpp"

namespace outboxlab::tests {
namespace {

std::vector<std::string> names_in_events(const servers::descriptor& watcher) {
  alignas(inotify_event) std::array<char, 8192> events{};
  const ssize_t size = ::read(watcher.get(), events.data(), events.size());
  std::vector<std::string> names;
  for (const char* next = events.data(); next < events.data() + size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(next);
    if (event->len > 0) {
      names.emplace_back(event->name);
    }
    next += sizeof(inotify_event) + event->len;
  }
  return names;
}

TEST(ScratchFolder, KeepsItsMarkUntilAllElseIsRemoved) {
  const servers::descriptor watcher(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  std::filesystem::path path;
  {
    const servers::scratch_folder folder;
    path = folder.path();
    for (int name = 0; name < 100; ++name) {
      folder.make_folder(std::to_string(name));
    }
    ASSERT_GE(::inotify_add_watch(watcher.get(), path.c_str(), IN_DELETE), 0);
  }
  const std::vector<std::string> removed = names_in_events(watcher);
  ASSERT_EQ(removed.size(), 101);
  EXPECT_EQ(removed.back(), ".outboxlab-scratch");
  EXPECT_FALSE(exists(path));
}

}  // namespace
}  // namespace outboxlab::tests
