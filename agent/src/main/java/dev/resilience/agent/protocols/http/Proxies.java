package dev.resilience.agent.protocols.http;

import dev.resilience.agent.boot.Privileged;
import java.net.ProxySelector;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the proxies that a request may go through, without running any code of the application. */
public final class Proxies {
  /** These selectors choose by the address and the system properties alone. */
  private static final List<String> PREDICTABLE =
      Arrays.asList(
          "sun.net.spi.DefaultProxySelector",
          "java.net.ProxySelector$StaticProxySelector",
          "okhttp3.internal.proxy.NullProxySelector");

  private Proxies() {}

  /** Returns the selector's choice as text, or null if that may differ for each caller. */
  public static @Nullable String chosenBy(@Nullable ProxySelector selector, RequestLine line) {
    if (selector == null) {
      return "";
    }
    if (!PREDICTABLE.contains(selector.getClass().getName())) {
      return null;
    }
    try {
      URI origin = URI.create(line.scheme + "://" + line.target());
      return Privileged.get(
          () -> selector.select(origin) + System.getProperty("java.net.socks.username", ""));
    } catch (IllegalArgumentException notAHost) {
      return null;
    }
  }

  /** Asks the JVM's selector, which every plain socket asks for a SOCKS proxy too. */
  public static @Nullable String chosenByDefault(RequestLine line) {
    return chosenBy(Privileged.get(ProxySelector::getDefault), line);
  }
}
