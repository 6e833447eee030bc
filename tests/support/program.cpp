#include "tests/support/program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/output/writing.hpp"
#include "reports/text.hpp"

namespace outboxlab::tests {

Program::Program() : folder_(std::filesystem::temp_directory_path() / fmt::format("outboxlab-test-{}", ::getpid())) {
  create_directories(folder_);
}

Program::~Program() { remove_all(folder_); }

Program::ran Program::shell(const std::string& command) const {
  const std::string line =
      fmt::format("cd {} && PATH={}:$PATH && {{ {}\n}} >.out 2>.err", reports::shell_word(folder_),
                  reports::shell_word(std::filesystem::path(OUTBOXLAB_PROGRAM).parent_path()), command);
  const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe): tests run one at a time
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

void Program::write(const std::string& name, const std::string& text) const { files::write_file(folder_ / name, text); }

}  // namespace outboxlab::tests
