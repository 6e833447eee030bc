import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/** Waits in many ways at once, and prints each wait's name when it ends. */
public final class Events {
  private interface Wait {
    void run(long milliseconds) throws Exception;
  }

  private static final long BEGAN = System.nanoTime();
  private static final long BEGAN_ON_WALL = System.currentTimeMillis();
  private static long unit;
  private static int position;

  private static void start(String name, Wait wait) {
    long length = ++position * unit;
    new Thread(() -> {
      try {
        wait.run(length);
      } catch (Exception failure) {
        throw new IllegalStateException(failure);
      }
      System.out.println(name + " " + (System.nanoTime() - BEGAN) / 1_000_000 / unit + " "
          + (System.currentTimeMillis() - BEGAN_ON_WALL) / unit);
    }).start();
  }

  private static void socketTimeout(long length) throws Exception {
    try (var server = new ServerSocket(0);
        var client = new Socket("127.0.0.1", server.getLocalPort())) {
      client.setSoTimeout((int) length);
      throw new IllegalStateException("read " + client.getInputStream().read());
    } catch (SocketTimeoutException expected) {
      return;
    }
  }

  private static void monitor(long length) throws InterruptedException {
    var never = new Object();
    synchronized (never) {
      never.wait(length);
    }
  }

  /** Takes the unit of time in seconds. */
  public static void main(String[] arguments) {
    unit = (long) (Double.parseDouble(arguments[0]) * 1000);
    start("sleep", Thread::sleep);
    start("socket_timeout", Events::socketTimeout);
    start("monitor", Events::monitor);
    start("condition", length -> new CountDownLatch(1).await(length, TimeUnit.MILLISECONDS));
    start("busy", length -> {
      Thread.sleep(length);
      LongStream.range(0, 5_000_000).sum();
    });
    start("child", length -> new ProcessBuilder("sleep", "" + length / 1000.0).start().waitFor());
    start("selector", length -> Selector.open().select(length));
  }
}
