// The drill must count the effects in any kind of table, whatever logical decoding leaves out or renames.

#include "tests/drill/drilling.hpp"

namespace outboxlab::tests {
namespace {

/// A consumer with no inbox, which has exactly one effect for each delivery.
struct table_kind {
  std::string name;
  std::string schema;
  std::string observed;
  std::string effect;
};

const std::string large_value = "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 300) n)";

const std::vector<table_kind> table_kinds{
    {"LargeValueThatAnUpdateLeavesAlone", "CREATE TABLE t (id text, times int)", "t",
     "WITH old AS (UPDATE t SET times = times + 1 WHERE strpos(id, %(id)s) > 0 RETURNING 1) "
     "INSERT INTO t SELECT %(id)s || " +
         large_value + ", 1 WHERE NOT EXISTS (TABLE old)"},
    {"NoReplicaIdentity", "CREATE TABLE t (id text UNIQUE, times int); ALTER TABLE t REPLICA IDENTITY NOTHING", "t",
     "INSERT INTO t VALUES (%(id)s, 1) ON CONFLICT (id) DO UPDATE SET times = t.times + 1"},
    {"Partitions",
     "CREATE TABLE t (id text) PARTITION BY HASH (id); CREATE SCHEMA parts; "
     "CREATE TABLE parts.a PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0); "
     "CREATE TABLE parts.b PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
     "t", "INSERT INTO t VALUES (%(id)s)"},
    {"PartitionThatTheProgramMakes", "CREATE TABLE t (id text) PARTITION BY LIST (id)", "t",
     "CREATE TABLE IF NOT EXISTS late PARTITION OF t DEFAULT; INSERT INTO t VALUES (%(id)s)"},
    {"Unlogged", "CREATE UNLOGGED TABLE t (id text)", "t", "INSERT INTO t VALUES (%(id)s)"},
    {"QuotedNames", R"(CREATE SCHEMA "My: Shop"; CREATE TABLE "My: Shop"."Order" ("a[b]: c" text))",
     R"("My: Shop"."Order")", R"(INSERT INTO "My: Shop"."Order" VALUES (%(id)s))"},
    {"TriggerThatSetupHasDisabled",
     "CREATE TABLE t (id text); INSERT INTO t VALUES ('first'); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql "
     "AS "
     "'BEGIN RETURN NULL; END'; CREATE TRIGGER off BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f(); "
     "ALTER TABLE t DISABLE TRIGGER off",
     "t", "INSERT INTO t VALUES (%(id)s)"},
    {"SameNameInAnotherSchema", "CREATE TABLE t (id text); CREATE SCHEMA audit; CREATE TABLE audit.t (id text)", "t",
     "INSERT INTO t VALUES (%(id)s); INSERT INTO audit.t VALUES (%(id)s)"}};

class RealSlowDrillTables : public Drilling, public testing::WithParamInterface<table_kind> {
 protected:
  void take_worker(const table_kind& table) const {
    take("tests/drill/programs/worker",
         {{"drill.toml", "EFFECT = ", "EFFECT = '''" + table.effect + " '''\n# "},
          {"drill.toml", R"(applied = "invoices")", "applied = '" + table.observed + "'"}});
    write("schema.sql", table.schema);
  }
};

TEST_P(RealSlowDrillTables, ShowOneEffectWithNoFaultAndTwoAfterACrash) {
  take_worker(GetParam());
  expect_drill("--set faults.max=0 --jobs 2", 0, "has committed the effect of m3");
  add_fault("worker", "before basic.ack", "crash");
  expect_drill("", 1, "effect-once VIOLATED");
}

INSTANTIATE_TEST_SUITE_P(Real, RealSlowDrillTables, testing::ValuesIn(table_kinds),
                         [](const auto& row) { return row.param.name; });

TEST_F(RealSlowDrillTables, ThatAreViewsAreRefusedWithTheTableToName) {
  take_worker({"", "CREATE TABLE t (id text); CREATE VIEW v AS TABLE t", "v", "INSERT INTO v VALUES (%(id)s)"});
  expect_drill("--jobs 1", 2, "drill.toml:[0-9]+: v is a view.* written: t");
}

TEST_F(RealSlowDrillTables, WhoseRowsTheLogHasMissedAreNotJudged) {
  take_worker({"", "CREATE TABLE t (id text)", "t",
               "INSERT INTO t VALUES (%(id)s); CREATE UNLOGGED TABLE IF NOT EXISTS hidden () INHERITS (t); "
               "ALTER TABLE hidden SET UNLOGGED; INSERT INTO hidden VALUES (%(id)s)"});
  expect_drill("--jobs 1 --set faults.max=0", 3, "more rows with the token of m1 than the database's log accounts for");
}

}  // namespace
}  // namespace outboxlab::tests
