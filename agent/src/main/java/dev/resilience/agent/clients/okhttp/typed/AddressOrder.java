package dev.resilience.agent.clients.okhttp.typed;

import dev.resilience.agent.protocols.addresses.HungAddresses;
import dev.resilience.agent.protocols.http.ResendingRequest;
import dev.resilience.agent.weave.Fields;
import dev.resilience.agent.weave.PrivateField;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Has the client try last the addresses that hung, once its route selector has looked them up. */
final class AddressOrder extends ResilienceCall {
  private final Object selector;

  AddressOrder(Object selector) {
    this.selector = selector;
  }

  @Override
  public Object exit(
      @Nullable Object result,
      @Nullable Throwable thrown,
      @Nullable Object @Nullable [] arguments) {
    PrivateField<Object> addresses = Fields.find(selector, "inetSocketAddresses");
    if (thrown == null && addresses != null) {
      OkHttpRequest request = ResendingRequest.current(OkHttpRequest.class);
      addresses.set(
          selector,
          HungAddresses.inTurnFor(
              request != null && request.triesNextAddress() ? request : null,
              (List<?>) addresses.require(selector)));
    }
    return KEEP;
  }
}
