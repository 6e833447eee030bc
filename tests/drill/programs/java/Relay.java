import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;

/** With BUG set, it waits for the broker's confirm only after the commit. It exits on any error. */
public final class Relay {
  private static final boolean BUG = System.getenv("BUG") != null;

  private Relay() {}

  private static void relayOne(Connection database, Channel channel) throws Exception {
    try (PreparedStatement fetch = database.prepareStatement(
            "SELECT id, body FROM outbox WHERE NOT sent ORDER BY position LIMIT 1");
        PreparedStatement mark = database.prepareStatement(
            "UPDATE outbox SET sent = true WHERE id = ?");
        ResultSet rows = fetch.executeQuery()) {
      while (rows.next()) {
        channel.basicPublish("", "billing", MessageProperties.PERSISTENT_BASIC, rows.getBytes(2));
        mark.setObject(1, rows.getObject(1));
        mark.addBatch();
      }
      if (!BUG) {
        channel.waitForConfirmsOrDie();
      }
      mark.executeBatch();
      database.commit();
      channel.waitForConfirmsOrDie();
    }
  }

  /** Polls for ever. */
  public static void main(String[] arguments) throws Exception {
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    ConnectionFactory broker = new ConnectionFactory();
    broker.setUri(System.getenv("AMQP_URL"));
    broker.setAutomaticRecoveryEnabled(false);
    Channel channel = broker.newConnection().createChannel();
    channel.queueDeclare("billing", true, false, false, null);
    channel.confirmSelect();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(System.getenv("JDBC_URL") + "&prepareThreshold=1");
      pool.setMaximumPoolSize(2);
      pool.setAutoCommit(false);
      for (; ; Thread.sleep(100)) {
        try (Connection database = pool.getConnection()) {
          relayOne(database, channel);
        }
      }
    }
  }
}
