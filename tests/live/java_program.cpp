#include "tests/live/java_program.hpp"

#include "servers/process/server_process.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {

observations observed_by(const std::string& program, const servers::java_server& jars,
                         const std::vector<std::string>& arguments) {
  const servers::scratch_folder folder;
  std::vector<std::string> command = java_in(folder, jars, [](const std::string& /*doing*/) {});
  // RocketMQ needs access to these JDK packages to free its memory-mapped files.
  for (const std::string each : {"java.nio", "sun.nio.ch", "jdk.internal.ref"}) {
    command.push_back("--add-opens=java.base/" + each + "=ALL-UNNAMED");
  }
  command.push_back(folder.write(program, text_of_file(source_path("tests/live/java/" + program))));
  command.insert(command.end(), arguments.begin(), arguments.end());
  observations found;
  for (const std::string& line : split(servers::server_process(folder, command).finish([] {}), '\n')) {
    found[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  return found;
}

}  // namespace outboxlab::tests
