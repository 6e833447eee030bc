// Programs that are easy to misjudge.

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

class RealSlowJudging : public Drilling {
 protected:
  void expect_drill(const std::string& arguments, int exit_code, const std::string& part) const {
    const ran result = drill("drill.toml --jobs 2 " + arguments);
    EXPECT_EQ(result.exit_code, exit_code) << result.out << result.err;
    EXPECT_THAT(result.out, testing::ContainsRegex(part));
  }

  void add_fault(const std::string& program, const std::string& point, const std::string& kind) const {
    write("drill.toml", read("drill.toml") + "[[request]]\n[[inject]]\nnode = '" + program + "'\nat = '" + point +
                            "'\ndo = '" + kind + "'\n");
  }
};

TEST_F(RealSlowJudging, WaitsForASlowHandlerThatHasAcknowledgedAlready) {
  take_example({confirms,
                {"consumer.py", "consume(\"billing\")", "consume(\"billing\", auto_ack=True)"},
                {"consumer.py", "if sql.rowcount == 1:", "if not __import__('time').sleep(1):"},
                {"consumer.py", "channel.basic_ack(delivery.delivery_tag)", ""}});
  add_fault("relay", "after basic.publish", "crash");
  expect_drill("", 1, "effect-once +VIOLATED");
}

}  // namespace
}  // namespace outboxlab::tests
