import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.metrics.LongCounter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.logging.Logger;

/** The last service of the chain. Only the counter knows of OpenTelemetry. */
public class App {
  private static final Logger log = Logger.getLogger("shop");
  private static final LongCounter orders =
      GlobalOpenTelemetry.getMeter("shop").counterBuilder("shop.orders").build();

  public static void main(String[] arguments) throws IOException {
    // A run is too short for a collection to happen by itself.
    System.gc();
    var server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/orders", App::order);
    server.createContext("/refunds", App::refund);
    server.start();
    System.err.println("Listening on " + server.getAddress().getPort() + ".");
  }

  private static int numberOf(HttpExchange exchange) {
    return Integer.parseInt(exchange.getRequestURI().getPath().split("/")[2]);
  }

  private static void order(HttpExchange exchange) throws IOException {
    int number = numberOf(exchange);
    orders.add(1);
    log.info("order " + number + " received");
    log.warning("order " + number + " is late");
    log.severe("order " + number + " has no address");
    try (var connection = DriverManager.getConnection("jdbc:h2:mem:ledger")) {
      connection.createStatement().execute("SELECT " + number + " AS balance");
    } catch (SQLException cause) {
      throw new IOException(cause);
    }
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write("java".getBytes());
    exchange.close();
  }

  private static void refund(HttpExchange exchange) throws IOException {
    exchange.sendResponseHeaders(500, -1);
    throw new IllegalStateException("refund " + numberOf(exchange) + " is too large");
  }
}
