import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Prints the Java client's defaults, and when it auto-commits, as "NAME=VALUE". Its arguments are a
 * broker's address, and a topic that has one record.
 */
public final class KafkaClient {
  private KafkaClient() {}

  private static void print(String name, Object value) {
    System.out.println(name + "=" + value);
  }

  private static long committed(Admin admin, String group) throws Exception {
    Thread.sleep(1000);
    return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().values()
        .stream().mapToLong(each -> each.offset()).sum();
  }

  /** Takes the record, and does nothing with it. */
  public static void main(String[] arguments) throws Exception {
    ConsumerConfig.configDef().defaultValues().forEach(KafkaClient::print);
    ProducerConfig.configDef().defaultValues().forEach(KafkaClient::print);
    String topic = arguments[1];
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", arguments[0]));
        KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
            Map.of("bootstrap.servers", arguments[0], "group.id", topic,
                "auto.offset.reset", "earliest", "auto.commit.interval.ms", 100),
            new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      print("records", consumer.poll(Duration.ofSeconds(30)).count());
      print("committed between polls", committed(admin, topic));
      consumer.poll(Duration.ofMillis(300));
      print("committed by the next poll", committed(admin, topic));
    }
  }
}
