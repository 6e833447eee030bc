import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** The consumer of ../drivers/drill.toml, on JDBC. */
public final class Consumer {
  private static final String MODE = System.getenv("MODE");

  private Consumer() {}

  private static void transact(Connection database, String statements, String message)
      throws SQLException {
    // The driver sends the statements of one text in a pipeline.
    String[] texts = MODE.equals("pipeline") ? new String[] {statements} : statements.split(";");
    for (String text : texts) {
      try (PreparedStatement sent = database.prepareStatement(text.replace("$1", "?"))) {
        for (int index = 1; index <= text.split(";").length; ++index) {
          sent.setString(index, message);
        }
        sent.execute();
      }
    }
    database.commit();
  }

  private static void handle(Connection database, String message) {
    try {
      try {
        for (String each : System.getenv("TRANSACTIONS").split("\\|")) {
          transact(database, each, message);
        }
      } catch (SQLException error) {
        if (System.getenv("ON_ERROR").equals("exit")) {
          throw error;
        }
        database.rollback();
      }
    } catch (SQLException error) {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Leaves the work to the threads of the broker's client. */
  public static void main(String[] arguments) throws Exception {
    String mode = MODE.equals("plain") ? "&preferQueryMode=simple" : "&prepareThreshold=1";
    Connection database = DriverManager.getConnection(System.getenv("JDBC_URL") + mode);
    database.setAutoCommit(false);
    ConnectionFactory broker = new ConnectionFactory();
    broker.setUri(System.getenv("AMQP_URL"));
    Channel channel = broker.newConnection().createChannel();
    channel.queueDeclare("billing", true, false, false, null);
    channel.basicQos(1);
    channel.basicConsume("billing", (consumer, delivery) -> {
      handle(database, new String(delivery.getBody(), StandardCharsets.UTF_8));
      channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
    }, consumer -> Runtime.getRuntime().halt(1));
  }
}
