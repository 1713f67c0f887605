package dev.resilience.agent.protocols.addresses;

import dev.resilience.agent.runtime.HeapBudget;
import dev.resilience.agent.spi.CallStack;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The addresses that have lately left a connect or a call hanging. An address is given as an {@link
 * InetAddress} or an {@link InetSocketAddress}, and anything else is ignored.
 */
public final class HungAddresses {
  /** A connect that takes this long counts as hung, unless it succeeds in the end. */
  public static final long PATIENCE_NANOS = 200_000_000;

  private static final long MEMORY_NANOS = 60_000_000_000L;
  private static final int MAX_ADDRESSES = HeapBudget.SMALL_CACHE.count(512, 1024);

  /** When each address last hung, by {@link System#nanoTime}. */
  private static final Map<InetAddress, Long> HUNG_AT = new ConcurrentHashMap<>();

  /** For each address that was moved to the front, the one whose place it took. */
  private static final Map<InetAddress, InetAddress> STANDS_IN_FOR = new ConcurrentHashMap<>();

  private HungAddresses() {}

  public static boolean areAny() {
    return !HUNG_AT.isEmpty();
  }

  public static void hung(@Nullable Object peer) {
    InetAddress address = addressOf(peer);
    if (address == null) {
      return;
    }
    if (HUNG_AT.size() >= MAX_ADDRESSES) {
      HUNG_AT.keySet().forEach(HungAddresses::isHung);
    }
    if (HUNG_AT.size() < MAX_ADDRESSES) {
      HUNG_AT.put(address, System.nanoTime());
    }
  }

  public static void answered(@Nullable Object peer) {
    InetAddress address = addressOf(peer);
    if (address != null) {
      forget(address);
    }
  }

  /** If an address that was moved to the front refuses connections, the move is undone. */
  public static void refused(@Nullable Object peer) {
    InetAddress address = addressOf(peer);
    InetAddress usual = address == null ? null : STANDS_IN_FOR.get(address);
    if (usual != null) {
      forget(usual);
    }
  }

  private static void forget(InetAddress address) {
    if (HUNG_AT.remove(address) != null) {
      STANDS_IN_FOR.values().removeIf(address::equals);
    }
  }

  /** Forgets an address that hung long ago. */
  private static boolean isHung(@Nullable Object peer) {
    InetAddress address = addressOf(peer);
    Long at = address == null ? null : HUNG_AT.get(address);
    if (address != null && at != null && System.nanoTime() - at > MEMORY_NANOS) {
      forget(address);
      return false;
    }
    return at != null;
  }

  /**
   * The same addresses, with those that hung at the end, the latest last. Otherwise the order
   * stays.
   */
  public static <T> List<T> hungLast(List<T> addresses) {
    if (addresses.size() < 2 || addresses.stream().filter(HungAddresses::isHung).count() == 0) {
      return addresses;
    }
    // The sort needs times that no other thread changes.
    Map<InetAddress, Long> hungAt = new HashMap<>(HUNG_AT);
    List<T> ordered = new ArrayList<>(addresses);
    ordered.sort(
        Comparator.comparing(
            each -> hungAt.get(addressOf(each)),
            Comparator.nullsFirst(Comparator.<Long>naturalOrder())));
    return ordered;
  }

  /**
   * Sorts the addresses for a caller that may use the first alone. The first keeps its family,
   * since a name often has an IPv6 address that the machine has no route to.
   */
  public static InetAddress[] bestFirst(InetAddress[] addresses) {
    if (addresses.length < 2) {
      return addresses;
    }
    InetAddress usual = addresses[0];
    List<InetAddress> ordered = hungLast(Arrays.asList(addresses));
    InetAddress first = ordered.get(0);
    if (first.getClass() != usual.getClass()) {
      first = ordered.stream().filter(usual.getClass()::isInstance).findFirst().orElse(usual);
      ordered.remove(first);
      ordered.add(0, first);
    }
    if (!first.equals(usual) && STANDS_IN_FOR.size() < MAX_ADDRESSES) {
      STANDS_IN_FOR.put(first, usual);
    }
    return ordered.toArray(new InetAddress[0]);
  }

  /** Sorts the addresses for a client that tries each, and tells the thread's call of them. */
  public static <T> List<T> inTurn(List<T> addresses) {
    CallStack stack = CallStack.current();
    TriesEachAddress call = stack.isInOwnCall() ? null : stack.enclosing(TriesEachAddress.class);
    List<T> ordered = hungLast(addresses);
    if (call != null && ordered.size() > 1) {
      call.willTry(
          ordered.stream()
              .map(HungAddresses::addressOf)
              .filter(Objects::nonNull)
              .collect(Collectors.toList()));
    }
    return ordered;
  }

  public static @Nullable InetAddress addressOf(@Nullable Object peer) {
    if (peer instanceof InetSocketAddress) {
      return ((InetSocketAddress) peer).getAddress();
    }
    return peer instanceof InetAddress ? (InetAddress) peer : null;
  }
}
