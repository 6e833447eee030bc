import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** With BUG set, it commits its offsets before it does the work. It exits on any error. */
public final class Billing {
  private static final boolean BUG = System.getenv("BUG") != null;

  private Billing() {}

  private static void bill(Connection database, String note) throws SQLException {
    try (PreparedStatement once = database.prepareStatement(
        "WITH fresh AS (INSERT INTO inbox VALUES (?::uuid) ON CONFLICT DO NOTHING RETURNING note) "
            + "INSERT INTO invoices TABLE fresh")) {
      once.setString(1, note);
      once.execute();
    }
  }

  /** Polls for ever. */
  public static void main(String[] arguments) throws SQLException {
    Connection database = DriverManager.getConnection(System.getenv("JDBC_URL"));
    KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
        Map.of("bootstrap.servers", System.getenv("KAFKA_BROKERS"), "group.id", "billing",
            "auto.offset.reset", "earliest", "enable.auto.commit", false,
            "session.timeout.ms", 1500, "heartbeat.interval.ms", 300),
        new StringDeserializer(), new StringDeserializer());
    consumer.subscribe(List.of("orders"));
    while (true) {
      ConsumerRecords<String, String> records = consumer.poll(Duration.ofSeconds(1));
      if (BUG && !records.isEmpty()) {
        consumer.commitSync();
      }
      for (ConsumerRecord<String, String> each : records) {
        bill(database, each.value());
      }
      if (!records.isEmpty()) {
        consumer.commitSync();
      }
    }
  }
}
