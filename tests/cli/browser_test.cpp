#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "sim/core/story.hpp"
#include "tests/support/program.hpp"

namespace outboxlab::tests {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

class Browser : public Program {
 protected:
  void SetUp() override {
    if (shell("command -v chromium").exit_code != 0) {
      GTEST_SKIP() << "no chromium on the PATH";
    }
  }

  /// What probe.js sees of each page at 1280 px, and then at 390 px.
  [[nodiscard]] json look_at(const std::vector<std::string>& pages) const {
    write("probe.js", text_of_file(source_path("tests/cli/probe.js")));
    std::string html = R"(<!doctype html><script src="probe.js"></script>)";
    for (const std::string& page : pages) {
      for (const int width : {1280, 390}) {
        html += fmt::format(R"(<iframe src="{}" width="{}" height="800"></iframe>)", page, width);
      }
    }
    write("frames.html", html);
    const ran dumped = shell(fmt::format(
        "timeout 200 chromium --headless --disable-gpu --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir=profile {} "
        "--dump-dom frames.html | grep '^\\[{{'",
        ::geteuid() == 0 ? "--no-sandbox" : ""));
    return json::parse(dumped.out);
  }
};

/// A rule for a panel. The number of panel lines with the text `shown` must equal a difference between two counts: the
/// events so far with the text `from`, minus the events so far with the text `until`.
struct panel_sign {
  std::string shown;
  std::string from;
  std::string until = "nothing";
};

const std::map<std::string, std::vector<panel_sign>> signs_by_replay{
    {"leased-relays.key-order",
     {{"m1, outbox row: id", "commits m1"},
      {"m2, outbox row: id 2, unsent", "commits m2", "marks m2"},
      {"m1, broker copies: 1", "publishes m1"},
      {"m2, broker copies: 1", "publishes m2"},
      {"m2, inbox rows: 1", "records m2"}}},
    {"saga-overtaken.consistent",
     {{"orders: placed", "sets request 1 to placed", "sets request 1 to cancelled"},
      {"PaymentTaken#1, broker copies: 1", "publishes PaymentTaken#1"}}},
    {"rocketmq-8158.at-least-once", {{"half message: unresolved", "stores m1", "discards"}}},
    {"2pc.non-blocking", {{": prepared", "prepares m1", "commits m1"}, {": committed", "commits m1"}}},
    {"3pc-netsplit.atomic", {{": prepared", "prepares m1", "aborts m1"}, {": aborted", "aborts m1"}}},
    {"xa-heuristic.atomic", {{": committed", "commits m1"}, {": aborted", "rolls m1 back"}}},
    {"tcc-no-barrier.atomic",
     {{"participant-1: units still reserved for it: 1", "participant-1 runs Try", "participant-1 runs Cancel"}}},
    {"notify.at-least-once", {{"still to be notified", "commits m1", "gives up"}}},
    {"redis-per-node.atomic", {{"order:a gives 1", "sets counter a to 1"}}}};

std::string golden_replay(const std::string& name) { return source_path("tests/data/replays/" + name + ".toml"); }

bool is_event(const json& row) { return row["sort"] == "note" || row["sort"] == "fault"; }

std::string event_in(const json& row) {
  return is_event(row) ? row["lane"].get<std::string>() + " " + row["text"].get<std::string>() : "";
}

void expect_rows_to_be_the_history(const json& rows, const std::string& name) {
  const scenarios::scenario subject = load(scenarios::find_source(golden_replay(name)));
  const scenarios::replayed again = replay(subject);
  std::vector<std::string> shown;
  for (const sim::event& each : again.ran.events) {
    if (each.kind->matters != sim::weight::silent) {
      shown.push_back(subject.names.label(each.node) + " " + describe(each, again.planned, subject.names));
    }
  }
  std::vector<std::string> drawn;
  for (const json& row : rows) {
    EXPECT_TRUE(row["in_view"]) << row["text"];
    drawn.insert(drawn.end(), is_event(row) ? 1 : 0, event_in(row));
  }
  EXPECT_EQ(drawn, shown);
}

/// Checks a `panel_sign` at each row. A server changes its data once for all events of one step. So the panel of the
/// first event may already show the effects of the later events.
void expect_panel_to_agree(const json& rows, const panel_sign& sign) {
  const auto change_at = [&](std::size_t index) {
    const std::string text = event_in(rows[index]);
    return static_cast<int>(boost::contains(text, sign.from)) - static_cast<int>(boost::contains(text, sign.until));
  };
  int expected = 0;
  int most = 0;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    expected += change_at(index);
    most = std::max(most, expected);
    std::vector<int> allowed{expected};
    for (std::size_t next = index + 1;
         next < rows.size() && is_event(rows[index]) && is_event(rows[next]) &&
         rows[next]["time"] == rows[index]["time"] && rows[next]["lane"] == rows[index]["lane"];
         ++next) {
      allowed.push_back(allowed.back() + change_at(next));
    }
    const auto shown = std::count_if(rows[index]["panel"].begin(), rows[index]["panel"].end(), [&](const json& line) {
      return boost::contains(line.get<std::string>(), sign.shown);
    });
    EXPECT_THAT(allowed, Contains(shown)) << sign.shown << " at " << rows[index];
  }
  EXPECT_GT(most, 0) << sign.from;
}

TEST_F(Browser, EachRowOfEachFamilysReplayIsInViewAndItsPanelAgreesWithTheHistory) {
  std::vector<std::string> pages;
  for (const auto& [name, signs] : signs_by_replay) {
    pages.push_back(name + ".html");
    ASSERT_EQ(lab(fmt::format("replay '{}' --html {}", golden_replay(name), pages.back())).exit_code, 0) << name;
  }
  const json seen = look_at(pages);
  ASSERT_EQ(seen.size(), 2 * pages.size());
  for (std::size_t index = 0; index < seen.size(); ++index) {
    const auto& [name, signs] = *std::next(signs_by_replay.begin(), static_cast<std::ptrdiff_t>(index / 2));
    SCOPED_TRACE(name + (index % 2 == 0 ? ", wide" : ", narrow"));
    EXPECT_EQ(seen[index]["flaws"], json::array());
    expect_rows_to_be_the_history(seen[index]["rows"], name);
    for (const panel_sign& each : signs) {
      expect_panel_to_agree(seen[index]["rows"], each);
    }
  }
}

TEST_F(Browser, FollowingAMessageDimsNothingThatBearsOnIt) {
  ASSERT_EQ(lab(fmt::format("replay '{}' --html a.html", golden_replay("leased-relays.key-order"))).exit_code, 0);
  const std::vector<std::vector<std::string>> dimmed = look_at({"a.html"})[0]["dimmed"];
  EXPECT_THAT(dimmed.at(0), testing::AllOf(Contains("applies m2"), Not(Contains(HasSubstr("m1")))));
  EXPECT_THAT(dimmed.at(1), testing::AllOf(Contains("applies m1"), Not(Contains(HasSubstr("CRASHES"))),
                                           Not(Contains(HasSubstr("violated")))));
}

TEST_F(Browser, ReviewsAndSizingReportsHaveNoClippedOrOverlappingText) {
  std::ignore = lab("check no-inbox saga-overtaken-fixed --runs 200 --html review.html");
  std::ignore =
      lab("bench textbook --runs 50 --set workload.duration=2s --require 'p99<1s' --html sizing.html "
          "--vary relay.batch=1,10,100 --vary relay.count=1,2 --vary relay.coordination=skip-locked,partition");
  ASSERT_TRUE(exists("review.html") && exists("sizing.html"));
  for (const json& page : look_at({"review.html", "sizing.html"})) {
    EXPECT_EQ(page["flaws"], json::array());
  }
}

TEST_F(Browser, TheProbeFindsFlawsWhereThereAreSome) {
  write("a.html",
        "<p style='white-space: nowrap; margin-left: 380px'>too wide</p><p>one</p>"
        "<p style='margin-top: -30px'>other</p>");
  const json seen = look_at({"a.html"});
  EXPECT_EQ(seen[0]["flaws"], json({"overlapping: one and other"}));
  EXPECT_EQ(seen[1]["flaws"], json({"clipped: too wide", "overlapping: one and other"}));
}

}  // namespace
}  // namespace outboxlab::tests
