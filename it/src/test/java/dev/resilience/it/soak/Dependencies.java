package dev.resilience.it.soak;

import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Listener;
import dev.resilience.it.harness.Relay;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Request;
import dev.resilience.it.harness.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Two HTTP servers, a backup that is always well, and a database, with a seeded run of faults. */
final class Dependencies implements AutoCloseable {
  static final String DATABASE = "soak";
  private static final List<Fault> FAULTS = List.of(Fault.values());

  final Server backup = Server.start();
  final List<Server> servers = List.of(Server.start(), Server.start());
  final H2 h2 = H2.start();

  private final Relay relay = Relay.to(h2.port());
  private final List<Listener> breakable = List.of(servers.get(0), servers.get(1), relay);
  private final Map<Listener, Fault> faults = new ConcurrentHashMap<>();
  private final List<Fault> deck = new ArrayList<>();
  private final Random spells;
  private final Random hiccups;

  Dependencies(long seed) {
    spells = new Random(seed);
    hiccups = new Random(seed + 1);
    h2.execute(DATABASE, "create table entries(id varchar); create table transfers(id varchar)");
    backup.on("/stock", request -> Reply.ok(answer(request)));
    for (Server server : servers) {
      for (String path : List.of("/item", "/search", "/stock", "/charge", "/order", "/health")) {
        server.on(path, request -> faultOf(server).reply(answer(request)));
      }
    }
  }

  String databaseUrl() {
    return h2.url(DATABASE, relay);
  }

  /** The body of every write that arrived, whatever became of its answer. */
  Stream<String> writes() {
    return servers.stream()
        .flatMap(server -> server.requests().stream())
        .filter(request -> request.method().equals("POST"))
        .map(Request::body);
  }

  /** Ends the present fault, and gives one dependency the next from a shuffled deck. */
  void nextFault() {
    heal();
    if (deck.isEmpty()) {
      deck.addAll(FAULTS);
      Collections.shuffle(deck, spells);
    }
    Fault fault = deck.remove(0);
    Listener victim = breakable.get(spells.nextInt(breakable.size()));
    faults.put(victim, fault);
    if (fault == Fault.REFUSED) {
      victim.down();
    } else if (victim instanceof Relay database) {
      switch (fault) {
        case SLOW, SILENT, STALLED_MID_BODY -> database.silence();
        case RESET, CUT_MID_BODY, UNAVAILABLE -> database.resetConnections();
        default -> {}
      }
    }
  }

  void heal() {
    relay.resume();
    for (Listener listener : breakable) {
      if (faults.remove(listener) == Fault.REFUSED) {
        listener.up();
      }
    }
  }

  @Override
  public void close() {
    breakable.forEach(Listener::close);
    backup.close();
    h2.close();
  }

  /** One request in twenty draws a fault of its own. */
  private Fault faultOf(Server server) {
    return hiccups.nextInt(20) == 0
        ? FAULTS.get(hiccups.nextInt(FAULTS.size()))
        : faults.getOrDefault(server, Fault.NONE);
  }

  private static String answer(Request request) {
    return request.method().equals("POST")
        ? request.body()
        : "item " + request.target().replaceFirst(".*\\?", "");
  }
}
