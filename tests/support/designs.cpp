#include "tests/support/designs.hpp"

#include "files/input/input_error.hpp"

namespace outboxlab::tests {
namespace {

using namespace std::chrono_literals;

/// The values worth trying: every choice, and numbers around the default.
struct samples {
  const model::setting& declared;

  std::vector<model::value> operator()(bool usual) const { return {!usual}; }
  std::vector<model::value> operator()(std::int64_t usual) const {
    return {std::get<std::int64_t>(declared.least), usual + 1, usual + 3};
  }
  std::vector<model::value> operator()(double usual) const { return {usual / 2 + 0.25, 1.0}; }
  std::vector<model::value> operator()(const std::string& /*usual*/) const {
    std::vector<model::value> all;
    std::ranges::transform(declared.choices, std::back_inserter(all), [](auto word) { return std::string(word); });
    return all;
  }
  std::vector<model::value> operator()(sim::duration usual) const {
    return usual > 0s && usual < 1h ? std::vector<model::value>{usual / 8, usual * 3}
                                    : std::vector<model::value>{700ms, 20s};
  }
  std::vector<model::value> operator()(const std::vector<sim::duration>& /*usual*/) const {
    return {std::vector<sim::duration>{50ms}, std::vector<sim::duration>{1s, 1s, 30s}};
  }
  std::vector<model::value> operator()(const std::vector<std::string>& /*usual*/) const {
    const auto& all = declared.choices;
    return {std::vector<std::string>(all.begin(), all.end()), std::vector<std::string>(all.end() - 3, all.end())};
  }
};

}  // namespace

rc::Gen<std::string> any_settings(const model::family& family) {
  std::vector<std::vector<std::string>> choices;
  for (const model::setting& each : family.settings) {
    const std::vector<model::value> values = std::visit(samples{each}, each.initial);
    // Three times in four, a setting keeps its default.
    std::vector<std::string>& options = choices.emplace_back(3 * values.size());
    for (const model::value& value : values) {
      std::erase(options.emplace_back(each.path + "=" + model::text_of(value)), ' ');
    }
  }
  return any_of_each(choices);
}

rc::Gen<trial> trials_of_any_design(const std::string& name, const std::string& fixed) {
  const auto add_fixed = [fixed](const std::string& drawn) { return drawn + (drawn.empty() ? "" : " ") + fixed; };
  const auto accepted = [name](const std::string& overrides) {
    try {
      lesson(name, overrides);
      return true;
    } catch (const files::input_error& refused) {
      // The loader's error must give a reason, and must name a setting that was given.
      EXPECT_THAT(refused.what(), testing::ContainsRegex("^(--set [^ ]+|" + name + "): .{20}"));
      return false;
    }
  };
  return trials(name, rc::gen::suchThat(rc::gen::map(any_settings(*lesson(name).family), add_fixed), accepted));
}

}  // namespace outboxlab::tests
