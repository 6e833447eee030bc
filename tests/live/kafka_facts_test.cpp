// Uses real Kafka clients to check the facts that the model and the kafka preset rely on.

#include <boost/uuid/random_generator.hpp>
#include <future>
#include <thread>

#include "drill/protocols/kafka/codec.hpp"
#include "drill/proxy/proxy.hpp"
#include "drill/tracking/token_tracker.hpp"
#include "servers/kafka/log_reader.hpp"
#include "servers/kafka/server.hpp"
#include "servers/process/addresses.hpp"
#include "tests/live/java_program.hpp"
#include "tests/live/real_side.hpp"
#include "tests/support/lab.hpp"

namespace outboxlab::tests {
namespace {

namespace kafka = servers::kafka;
using namespace std::chrono_literals;

class RealSlowKafkaFacts : public testing::Test {
 protected:
  void SetUp() override {
    if (!contract::kafka_installed()) {
      GTEST_SKIP() << "Java or Maven is not installed";
    }
    cluster_.emplace(brokers()).make_topics({{name_, 1}});
  }

  static const std::string& brokers() { return contract::shared_with_kafka().kafka; }

  /// How many copies of a record reach the topic if the first reply to its send is lost.
  std::size_t copies_after_a_lost_reply(const kafka::properties& settings) {
    drill::token_book tokens(std::array{boost::uuids::random_generator()()});
    drill::token_tracker messages(tokens);
    drill::traffic_notes notes;
    drill::kafka::kafka_memory memory;
    int replies = 0;
    const auto lose_first_reply = [&replies](const drill::call& what, auto... /*ports*/) {
      return what.from == drill::side::server && ++replies == 1 ? drill::treatment{drill::treatment::action::cut}
                                                                : drill::treatment{};
    };
    drill::asio::io_context io;
    const kafka::broker_node only = cluster_->nodes().front();
    const drill::proxy between(
        io, [&only] { return drill::destination{drill::address_of(only.host, std::to_string(only.port))}; },
        {[&] { return drill::kafka::make_codec(messages, notes, memory); }, lose_first_reply});
    memory.directory.proxy_ports[static_cast<std::uint64_t>(only.id)] = between.port();
    const kafka::client producer =
        kafka::make_client(RD_KAFKA_PRODUCER, "127.0.0.1:" + std::to_string(between.port()), settings);
    kafka::require(kafka::produce(producer.get(), {.topic = name_, .value = tokens.token_of(0)}, nullptr));
    while (rd_kafka_flush(producer.get(), 0) != RD_KAFKA_RESP_ERR_NO_ERROR) {
      io.run_for(10ms);
    }
    EXPECT_EQ(replies, 2);
    return kafka::log_reader(brokers(), false).read(name_, read_to_).size();
  }

  std::optional<kafka::cluster> cluster_;
  /// The name of the test's topic, and of its consumer group.
  std::string name_ = servers::unique_name();
  kafka::offsets read_to_;
};

TEST_F(RealSlowKafkaFacts, TheBrokerStoresAnIdempotentProducersRetryOnce) {
  EXPECT_EQ(copies_after_a_lost_reply({{"enable.idempotence", "true"}}), 1);
  EXPECT_EQ(copies_after_a_lost_reply({{"enable.idempotence", "false"}}), 2);
}

TEST_F(RealSlowKafkaFacts, LibrdkafkaAutoCommitsInTheBackgroundWhatItHasHandedOut) {
  cluster_->append({.topic = name_, .value = "never handled"});
  const kafka::client consumer =
      kafka::make_client(RD_KAFKA_CONSUMER, brokers(),
                         {{"group.id", name_}, {"enable.auto.commit", "true"}, {"auto.commit.interval.ms", "100"}});
  const kafka::partition_list topics(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(topics.get(), name_.c_str(), RD_KAFKA_PARTITION_UA);
  kafka::require(rd_kafka_subscribe(consumer.get(), topics.get()));
  ASSERT_NE(kafka::polled_message(rd_kafka_consumer_poll(consumer.get(), kafka::longest_call_ms)), nullptr);
  std::this_thread::sleep_for(1s);
  EXPECT_EQ(cluster_->committed_by(name_), (kafka::offsets{{{name_, 0}, 1}}));
}

TEST_F(RealSlowKafkaFacts, AClientThatLibrdkafkaCannotDestroyIsLeftBehind) {
  cluster_->append({.topic = name_, .value = "held"});
  kafka::client consumer = kafka::make_client(RD_KAFKA_CONSUMER, brokers(), {{"group.id", name_}});
  const kafka::partition_list partitions(rd_kafka_topic_partition_list_new(1));
  rd_kafka_topic_partition_list_add(partitions.get(), name_.c_str(), 0);
  kafka::require(rd_kafka_assign(consumer.get(), partitions.get()));
  // Keep a message alive, to imitate the reference that librdkafka sometimes leaks.
  kafka::polled_message held(rd_kafka_consumer_poll(consumer.get(), kafka::longest_call_ms));
  ASSERT_NE(held, nullptr);

  const std::future<void> destroying = std::async(std::launch::async, [&consumer] { consumer.reset(); });
  EXPECT_EQ(destroying.wait_for(1s), std::future_status::timeout);
  EXPECT_EQ(destroying.wait_for(1min), std::future_status::ready);
  held.reset();
}

TEST_F(RealSlowKafkaFacts, TheJavaClientAutoCommitsOnlyInAPollAndHasThePresetsDefaults) {
  cluster_->append({.topic = name_, .value = "never handled"});
  observations real = observed_by("KafkaClient.java", servers::kafka_server::release, {brokers(), name_});
  const auto preset = model::design_from<model::outbox::design>(lesson("textbook", "broker.like=kafka").values);
  const auto in_ms = [](sim::duration length) { return std::to_string(length / 1ms); };
  const auto as_text = [](bool value) { return value ? "true" : "false"; };

  EXPECT_EQ(real["records"], "1");
  EXPECT_EQ(real["committed between polls"],
            preset.consumer.auto_commit_in == model::auto_commit_place::poll ? "0" : "1");
  EXPECT_EQ(real["committed by the next poll"], "1");
  EXPECT_THAT(
      real,
      testing::IsSupersetOf(observations{
          {"enable.auto.commit",
           as_text(std::get<std::string>(lesson("textbook", "broker.like=kafka").values.at("consumer.ack")) == "auto")},
          {"auto.commit.interval.ms", in_ms(preset.consumer.auto_commit)},
          {"session.timeout.ms", in_ms(preset.consumer.session)},
          {"max.poll.interval.ms", in_ms(preset.consumer.max_poll)},
          {"max.poll.records", std::to_string(preset.consumer.prefetch)},
          {"isolation.level",
           preset.consumer.isolation == model::isolation_level::read_committed ? "read_committed" : "read_uncommitted"},
          {"acks", preset.broker.confirms_early() ? "1" : "all"},
          {"enable.idempotence", as_text(preset.broker.is_idempotent())},
          {"max.in.flight.requests.per.connection", std::to_string(preset.relay.publisher.in_flight)},
          {"transaction.timeout.ms", in_ms(preset.broker.transaction_timeout)}}));
}

}  // namespace
}  // namespace outboxlab::tests
