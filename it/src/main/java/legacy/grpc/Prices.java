package legacy.grpc;

import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.HandlerRegistry;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A server for every method name. A request is a script for the calls that carry it, in turn:
 * "UNAVAILABLE|a,b" fails the first and gives a and b from then on.
 */
public final class Prices {
  static final Metadata.Key<String> TENANT = key("x-tenant");
  private static final Map<String, List<String>> EVENTS = new ConcurrentHashMap<>();

  private static final MethodDescriptor.Marshaller<String> TEXT =
      new MethodDescriptor.Marshaller<String>() {
        @Override
        public InputStream stream(String text) {
          return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
        }

        @Override
        public String parse(InputStream in) {
          return new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8))
              .lines()
              .collect(Collectors.joining());
        }
      };

  private Prices() {}

  private static Metadata.Key<String> key(String name) {
    return Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER);
  }

  /** A method named Read is marked as having no side effects, and one named Store as idempotent. */
  static MethodDescriptor<String, String> method(String name, MethodType type) {
    return MethodDescriptor.newBuilder(TEXT, TEXT)
        .setFullMethodName(name)
        .setType(type)
        .setIdempotent(name.endsWith("/Store"))
        .setSafe(name.endsWith("/Read"))
        .build();
  }

  /** What the server has seen of this script. */
  public static List<String> events(String script) {
    return EVENTS.computeIfAbsent(script, key -> new CopyOnWriteArrayList<>());
  }

  /** Gives the port. */
  public static int serve(int port) throws IOException {
    HandlerRegistry any =
        new HandlerRegistry() {
          @Override
          public ServerMethodDefinition<?, ?> lookupMethod(
              String name, @Nullable String authority) {
            return ServerMethodDefinition.create(
                method(name, MethodType.BIDI_STREAMING), Prices::handle);
          }
        };
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .fallbackHandlerRegistry(any)
            .build()
            .start();
    return server.getPort();
  }

  private static ServerCall.Listener<String> handle(
      ServerCall<String, String> call, Metadata headers) {
    call.request(1);
    return new ServerCall.Listener<String>() {
      private String script = "";

      @Override
      public void onMessage(String request) {
        script = request;
        String[] turns = script.replaceFirst(".*:", "").split("\\|", -1);
        int turn = (int) events(script).stream().filter("call"::equals).count();
        events(script).add("call");
        play(turns[Math.min(turn, turns.length - 1)], call, headers);
      }

      @Override
      public void onCancel() {
        events(script).add("cancel");
      }
    };
  }

  private static void play(String turn, ServerCall<String, String> call, Metadata headers) {
    Metadata trailers = new Metadata();
    boolean begun = false;
    for (String word : turn.split(",", -1)) {
      if (word.equals("hang")) {
        return;
      } else if (word.equals("pause")) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1500));
      } else if (word.startsWith("pushback=")) {
        trailers.put(key("grpc-retry-pushback-ms"), word.substring(9));
      } else if (word.matches("[A-Z_]+")) {
        call.close(
            Status.Code.valueOf(word).toStatus().withDescription("from the server"), trailers);
        return;
      } else {
        if (!begun) {
          call.sendHeaders(new Metadata());
          begun = true;
        }
        Deadline deadline = Context.current().getDeadline();
        call.sendMessage(
            word.equals("tenant")
                ? String.valueOf(
                    headers.getAll(TENANT) == null
                        ? null
                        : String.join("+", headers.getAll(TENANT)))
                : word.equals("deadline")
                    ? String.valueOf(
                        deadline == null ? -1 : deadline.timeRemaining(TimeUnit.SECONDS))
                    : word);
      }
    }
    call.close(Status.OK, trailers);
  }
}
