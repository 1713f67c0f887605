package dev.resilience.agent.observe.admin;

import dev.resilience.rules.AdminSettings;
import dev.resilience.rules.Glob;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks the Host header. A web page can point a name of its own at this machine and so read the
 * admin port through its visitor's browser; it cannot make the browser send another name.
 */
final class AllowedHosts {
  private static final Pattern ADDRESS =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-fA-F:.]+]");
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]+?|\\[[0-9a-f:.]+])\\.?(:\\d{1,5})?");

  private AllowedHosts() {}

  static boolean isAddress(String host) {
    return ADDRESS.matcher(host).matches();
  }

  /** Some load balancers' probes send no header; a browser always does. */
  static boolean allow(AdminSettings settings, String header) {
    Matcher parts = HOST.matcher(header.toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      return header.isEmpty();
    }
    String host = parts.group(1);
    return isAddress(host)
        || host.equals("localhost")
        || host.equalsIgnoreCase(settings.host)
        || settings.allowedHosts.stream()
            .anyMatch(pattern -> Glob.of(pattern.toLowerCase(Locale.ROOT)).matches(host));
  }
}
