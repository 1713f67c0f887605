package dev.resilience.agent.clients.grpc.typed;

import dev.resilience.agent.clients.InstanceAdapter;
import dev.resilience.agent.clients.Skipped;
import dev.resilience.agent.spi.ActiveRule;
import dev.resilience.agent.spi.ActiveRules;
import dev.resilience.agent.weave.Adapter;
import dev.resilience.agent.weave.PrivateField;
import dev.resilience.agent.weave.Site;
import dev.resilience.rules.kind.Kinds;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.MethodDescriptor;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/** Puts a call of its own in place of each that a rule may match. */
public final class Adapters implements Adapter.Factory {
  private static final Pattern ENDS_IN_PORT = Pattern.compile(":[0-9]{1,5}$");

  @Override
  @SuppressWarnings("unchecked") // Messages are only passed along.
  public InstanceAdapter create(Site site) throws ReflectiveOperationException {
    if (site.name().equals("makeRetryDecision")) {
      return (listener, arguments) -> TransportStreams.limitRetry(listener);
    }
    PrivateField<Object> managed = new PrivateField<>(site.type(), "this$0");
    PrivateField<Executor> executor = new PrivateField<>(managed.type(), "executor");
    return (channel, arguments) -> {
      if (arguments[0] == null || arguments[1] == null) {
        return null;
      }
      MethodDescriptor<Object, Object> method = (MethodDescriptor<Object, Object>) arguments[0];
      CallOptions options = (CallOptions) arguments[1];
      String authority =
          options.getAuthority() != null ? options.getAuthority() : ((Channel) channel).authority();
      String target = targetOf(authority);
      List<ActiveRule> matching =
          matching(site.rulebook.current(), target, method.getFullMethodName());
      if (matching.isEmpty()) {
        return null;
      }
      Executor channelExecutor = executor.require(managed.require(channel));
      return Skipped.returning(
          new GuardedCall(
              new Rpc(site, channel, channelExecutor, method, options), matching, target));
    };
  }

  private static String targetOf(String authority) {
    String address = authority.substring(authority.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
    return ENDS_IN_PORT.matcher(address).find() ? address : address + ":" + Kinds.GRPC.defaultPort;
  }

  private static List<ActiveRule> matching(ActiveRules rules, String target, String method) {
    int colon = target.lastIndexOf(':');
    String host = target.substring(0, colon);
    int port = Integer.parseInt(target.substring(colon + 1));
    return rules.matching(Kinds.GRPC, pattern -> pattern.matches(host, port, method));
  }
}
