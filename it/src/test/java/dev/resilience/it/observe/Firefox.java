package dev.resilience.it.observe;

import dev.resilience.it.harness.Build;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Debian's Firefox, which needs no driver. */
final class Firefox extends Browser {
  private static final String PREFERENCES =
      """
      user_pref("network.dns.disabled", true);
      user_pref("network.trr.mode", 5);
      user_pref("network.proxy.type", 0);
      user_pref("network.captive-portal-service.enabled", false);
      user_pref("network.connectivity-service.enabled", false);
      user_pref("browser.newtabpage.enabled", false);
      user_pref("dom.ipc.processPrelaunch.enabled", false);
      user_pref("fission.autostart", false);
      """;

  Firefox() throws Exception {
    super(start());
    connect(
        () -> {
          int port = listening("BiDi listening on ws://127.0.0.1:(\\d+)\\s").port();
          Bidi bidi = new Bidi("ws://127.0.0.1:" + port + "/session");
          bidi.send("session.new", Map.of("capabilities", Map.of()));
          return bidi;
        });
  }

  private static Program start() throws IOException {
    Path profile = Build.newFolder();
    Files.writeString(profile.resolve("user.js"), PREFERENCES);
    Map<String, String> environment = new HashMap<>(ENVIRONMENT);
    environment.put("HOME", profile.toString());
    return new Program(
        environment,
        "firefox-esr",
        "--headless",
        "--no-remote",
        "--remote-debugging-port=0",
        "--profile",
        profile.toString(),
        "about:blank");
  }
}
