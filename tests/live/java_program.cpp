#include "tests/live/java_program.hpp"

#include "tests/support/lab.hpp"

namespace outboxlab::tests {

observations observed_by(const std::string& program, const live::java_server& jars,
                         const std::vector<std::string>& arguments) {
  const live::scratch_folder folder;
  std::vector<std::string> command = java_in(folder, jars, [](const std::string& /*doing*/) {});
  // RocketMQ frees its mapped files through these.
  for (const std::string each : {"java.nio", "sun.nio.ch", "jdk.internal.ref"}) {
    command.push_back("--add-opens=java.base/" + each + "=ALL-UNNAMED");
  }
  command.push_back(folder.write(program, text_of_file(source_path("tests/live/java/" + program))));
  command.insert(command.end(), arguments.begin(), arguments.end());
  live::process(folder, command).finish([] {});

  observations found;
  for (const std::string& line : split(text_of_file(folder.path() / "java.log"), '\n')) {
    found[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  }
  return found;
}

}  // namespace outboxlab::tests
