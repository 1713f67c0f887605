package dev.resilience.rules.read;

import dev.resilience.rules.Authority;
import dev.resilience.rules.FleetSettings;
import dev.resilience.rules.Rule;
import dev.resilience.rules.schema.FileKeys;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the {@code fleet} section, and checks it against the rules that need it. */
final class Fleet {
  private Fleet() {}

  /** Null if no rule shares a limit. */
  static @Nullable FleetSettings of(Block file, List<Rule> rules, Problems problems) {
    boolean needed = false;
    for (Rule rule : rules) {
      needed |= rule.rateLimiter != null && rule.rateLimiter.fleet;
    }
    Block block = file.section(FileKeys.FLEET);
    if (block == null) {
      if (needed && !file.mentions(FileKeys.FLEET)) {
        problems.error(
            file.place,
            "a rate limiter has 'fleet: true', so the file needs 'fleet: {redis: redis://HOST:6379}'");
      }
      return null;
    }
    URI redis = redis(block.get(FileKeys.FLEET_REDIS));
    if (redis == null) {
      problems.error(
          block.placeOf(FileKeys.FLEET_REDIS),
          "write a URL with a port, such as redis://:PASSWORD@HOST:6379/0; rediss:// uses TLS");
    } else if (!needed) {
      problems.warn(block.place, "'fleet' has no effect, since no rate limiter has 'fleet: true'");
    }
    return redis == null || !needed
        ? null
        : new FleetSettings(redis, block.get(FileKeys.FLEET_NAME));
  }

  private static @Nullable URI redis(String text) {
    try {
      URI url = new URI(text);
      Authority server = Authority.of(url);
      boolean fits =
          ("redis".equals(url.getScheme()) || "rediss".equals(url.getScheme()))
              && server.isValid()
              && server.port > 0
              && (server.userInfo == null || server.userInfo.contains(":"))
              && url.getPath().matches("/?\\d{0,4}")
              && url.getQuery() == null;
      return fits ? url : null;
    } catch (URISyntaxException quotesTheUrl) {
      return null;
    }
  }
}
