package demo.run;

import demo.services.Downstream;
import demo.services.Inventory;
import demo.services.Orders;
import demo.services.Storefront;
import demo.services.Warehouse;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/** The four services on free ports, and the ways to break D. */
public final class Chain implements AutoCloseable {
  private final List<ServiceProcess> processes = new ArrayList<>();
  private final AtomicInteger requestsAtD = new AtomicInteger();
  private final AtomicInteger slowQueries = new AtomicInteger();
  private final Launcher launcher;
  private final BiConsumer<String, String> output;
  private final URI storefront;
  private ServiceProcess warehouse;

  /** Starts them all. The listener gets a service's letter with each line that it logs. */
  public Chain(Launcher launcher, BiConsumer<String, String> output)
      throws IOException, InterruptedException {
    this.launcher = launcher;
    this.output = output;
    try {
      warehouse = start("D", Warehouse.class, 0);
      URI inventory = start("C", Inventory.class, 0, warehouse.url()).url();
      URI orders = start("B", Orders.class, 0, inventory).url();
      storefront = start("A", Storefront.class, 0, orders).url();
    } catch (IOException | InterruptedException e) {
      close();
      throw e;
    }
  }

  public URI storefront() {
    return storefront;
  }

  /** By D's own access log, over all of its lives. */
  public int requestsAtD() {
    return requestsAtD.get();
  }

  /** Those that D's database has begun. */
  public int slowQueries() {
    return slowQueries.get();
  }

  public void slowD() throws IOException, InterruptedException {
    new Downstream(warehouse.url().toString()).get("/slow");
  }

  public void killD() {
    warehouse.close();
  }

  /** Starts a healthy D on the port of the dead one, and waits until it listens. */
  public void restartD() throws IOException, InterruptedException {
    warehouse = start("D", Warehouse.class, warehouse.port());
    warehouse.port();
  }

  @Override
  public void close() {
    processes.forEach(ServiceProcess::close);
  }

  private ServiceProcess start(String letter, Class<?> service, Object... arguments)
      throws IOException {
    List<String> command = new ArrayList<>(launcher.command(service));
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    ServiceProcess process =
        new ServiceProcess(
            command,
            line -> {
              if (line.equals(Warehouse.ACCESS_LOG)) {
                requestsAtD.incrementAndGet();
              } else if (line.equals(Warehouse.SLOW_QUERY_LOG)) {
                slowQueries.incrementAndGet();
              } else {
                output.accept(letter, line);
              }
            });
    processes.add(process);
    return process;
  }
}
