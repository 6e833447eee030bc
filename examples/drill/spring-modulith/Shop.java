package shop;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.modulith.events.Externalized;
import org.springframework.modulith.events.IncompleteEventPublications;
import org.springframework.transaction.support.TransactionTemplate;

/** Publishes an event in each order's transaction, which Spring Modulith then sends to Kafka. */
@SpringBootApplication
public class Shop {
  /** Goes to the topic orders, with the customer as its key. */
  @Externalized("orders::#{customer()}")
  public record OrderPlaced(String customer, String id) {}

  private static void place(ApplicationContext spring, OrderPlaced order) {
    JdbcTemplate sql = spring.getBean(JdbcTemplate.class);
    spring.getBean(TransactionTemplate.class).executeWithoutResult(transaction -> {
      // One customer's orders commit one after another.
      sql.queryForList("SELECT pg_advisory_xact_lock(hashtext(?))", order.customer());
      sql.update("INSERT INTO orders VALUES (?, ?)", order.id(), order.customer());
      spring.publishEvent(order);
    });
  }

  private static void serve(ApplicationContext spring, HttpExchange request) throws IOException {
    try (request) {
      String[] path = request.getRequestURI().getPath().split("/");
      place(spring, new OrderPlaced(path[1], path[2]));
      request.sendResponseHeaders(204, -1);
    }
  }

  /** With RESUBMIT set, it sends each second what has been incomplete for a second. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    ApplicationContext spring = SpringApplication.run(Shop.class, arguments);
    int port = Integer.parseInt(System.getenv("PORT"));
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", port), 0);
    server.createContext("/", request -> serve(spring, request));
    server.setExecutor(Executors.newCachedThreadPool());
    server.start();
    while (System.getenv("RESUBMIT") != null) {
      Thread.sleep(1000);
      try {
        spring.getBean(IncompleteEventPublications.class)
            .resubmitIncompletePublicationsOlderThan(Duration.ofSeconds(1));
      } catch (RuntimeException failure) {
        failure.printStackTrace();
      }
    }
  }
}
