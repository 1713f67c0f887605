package dev.resilience.agent.clients.blocking;

import dev.resilience.agent.spi.BlockedSocket;
import dev.resilience.agent.spi.SocketObserver;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes one write to a socket in pieces, and reports each. A single write of a large body would
 * show no progress until its end.
 */
final class WriteInPieces extends ResilienceCall {
  private static final int PIECE = 64 << 10;

  private final SocketObserver observer;
  private final BlockedSocket socket;
  private final @Nullable ResilienceCall use;
  private final @Nullable Object bytes;
  private int offset;
  private int remaining;

  /**
   * Takes over a write whose arguments are an array, an offset and a length.
   *
   * @param use the token that lets a deadline close the socket, if the write has a deadline
   */
  WriteInPieces(
      SocketObserver observer,
      BlockedSocket socket,
      @Nullable ResilienceCall use,
      @Nullable Object[] arguments) {
    this.observer = observer;
    this.socket = socket;
    this.use = use;
    bytes = arguments[0];
    offset = (Integer) Objects.requireNonNull(arguments[1]);
    remaining = (Integer) Objects.requireNonNull(arguments[2]);
    skip = use != null && use.skip;
    if (remaining > PIECE) {
      replacements = new Object[] {bytes, offset, PIECE};
    }
  }

  @Override
  public @Nullable Object exit(
      @Nullable Object result, @Nullable Throwable thrown, @Nullable Object @Nullable [] arguments)
      throws Throwable {
    if (thrown == null && !skip) {
      int written = Math.min(remaining, PIECE);
      observer.wrote(written, socket);
      offset += written;
      remaining -= written;
      if (remaining > 0) {
        replacements = new Object[] {bytes, offset, Math.min(remaining, PIECE)};
        return AGAIN;
      }
    }
    if (use == null) {
      return KEEP;
    }
    use.left = true;
    return use.exit(result, thrown, arguments);
  }
}
