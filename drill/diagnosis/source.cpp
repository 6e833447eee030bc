#include "drill/diagnosis/source.hpp"

#include <boost/algorithm/string.hpp>
#include <fstream>
#include <span>

#include "drill/protocols/registry.hpp"

namespace outboxlab::drill {
namespace {

namespace fs = std::filesystem;

struct word {
  std::string text;
  std::size_t line;
};

/// Splits a line into lower-case words, so that basic.ack, basic_ack and basicAck give the same. The signs + and - are
/// words too, as they tell a debit from a credit.
void add_words(std::string_view line, std::size_t number, std::vector<word>& out) {
  unsigned char previous = ' ';
  for (const char each : line) {
    const auto letter = static_cast<unsigned char>(each);
    const bool continues = std::isalpha(previous) != 0 && (std::islower(previous) == 0 || std::isupper(letter) == 0);
    if (std::isalpha(letter) != 0 && continues) {
      out.back().text += static_cast<char>(std::tolower(letter));
    } else if (std::isalpha(letter) != 0 || letter == '+' || letter == '-') {
      out.push_back({std::string(1, static_cast<char>(std::tolower(letter))), number});
    }
    previous = letter;
  }
}

std::vector<word> words_in_file(const fs::path& path) {
  std::vector<word> words;
  std::ifstream file(path);
  std::string line;
  for (std::size_t number = 1; std::getline(file, line); ++number) {
    boost::trim_left(line);
    if (std::ranges::none_of(std::array{"#", "//", "/*", "* ", "--"},
                             [&line](const char* mark) { return line.starts_with(mark); })) {
      add_words(line, number, words);
    }
  }
  return words;
}

/// The part of a call's name that its source has: no protocol, and no host, as that comes from the configuration.
std::vector<word> words_of_call(std::string name) {
  if (const std::size_t scheme = name.find("://"); scheme != std::string::npos) {
    const std::size_t start = name.rfind(' ', scheme) + 1;
    name.erase(start, name.find('/', scheme + 3) - start);
  } else if (names_its_protocol(name)) {
    name.erase(0, name.find(' '));
  }
  std::vector<word> words;
  add_words(name, 0, words);
  return words;
}

/// Whether `source` begins with the words of `wanted`. A few other words may lie between them, such as placeholders.
bool has_words_at_start(std::span<const word> source, const std::vector<word>& wanted, std::size_t widest_gap) {
  std::size_t gap = 0;
  for (const word& each : wanted) {
    const std::span<const word> near = source.first(std::min(source.size(), gap + 1));
    const auto found = std::ranges::find(near, each.text, &word::text);
    if (found == near.end()) {
      return false;
    }
    source = source.subspan(static_cast<std::size_t>(found - near.begin()) + 1);
    gap = widest_gap;
  }
  return true;
}

std::vector<fs::path> source_files(const fs::path& folder) {
  constexpr std::size_t most_entries = 50'000;
  constexpr std::uintmax_t longest_file = 1 << 20;
  const std::set<fs::path> not_own{"node_modules", "vendor", "target", "build", "dist", "venv", "site-packages"};
  const std::set<fs::path> extensions{".c",  ".cc",  ".cjs", ".clj", ".cpp", ".cs", ".ex",    ".go",  ".java", ".js",
                                      ".kt", ".mjs", ".php", ".py",  ".rb",  ".rs", ".scala", ".sql", ".ts"};
  std::vector<fs::path> found;
  std::error_code unreadable;
  fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, unreadable);
  for (std::size_t seen = 0; each != fs::end(each) && seen < most_entries; each.increment(unreadable), ++seen) {
    if (not_own.contains(each->path().filename()) || each->path().filename().string().starts_with('.')) {
      each.disable_recursion_pending();
    } else if (extensions.contains(each->path().extension()) && each->file_size(unreadable) <= longest_file) {
      found.push_back(each->path());
    }
  }
  return found;
}

/// How many parts of a file's path a command names. The more, the likelier the file is part of that program.
std::size_t parts_named(const fs::path& relative, const std::string& command) {
  std::set<std::string> named;
  boost::split(named, command, boost::is_any_of(" /'\"&;=\t"));
  return static_cast<std::size_t>(
      std::count_if(relative.begin(), relative.end(), [&named](const fs::path& part) { return named.contains(part); }));
}

}  // namespace

void find_in_source(const drill_file& file, sim::diagnosis& found) {
  const std::vector<word> wanted = words_of_call(found.call);
  const auto blamed = std::ranges::find(file.programs, found.program, &program::name);
  if (wanted.empty() || blamed == file.programs.end()) {
    return;
  }
  // A short name, such as "POST /points", is also in the program that serves it. Believe it only in the caller's files.
  const bool is_short = wanted.size() < 4 || names_its_protocol(found.call);
  std::multimap<std::size_t, std::pair<fs::path, std::size_t>, std::greater<>> places;
  for (const fs::path& path : source_files(file.folder)) {
    const std::size_t rank = parts_named(path.lexically_relative(file.folder), blamed->run.text);
    const std::vector<word> words = is_short && rank == 0 ? std::vector<word>() : words_in_file(path);
    for (std::size_t start = 0; start < words.size(); ++start) {
      if (has_words_at_start(std::span(words).subspan(start), wanted, is_short ? 0 : 4)) {
        places.emplace(rank, std::pair(path, words[start].line));
      }
    }
  }
  if (!places.empty() && places.count(places.begin()->first) == 1) {
    found.file = proximate(places.begin()->second.first).string();
    found.line = places.begin()->second.second;
  }
}

}  // namespace outboxlab::drill
