package dev.resilience.agent.observe.admin;

import dev.resilience.agent.observe.json.Json;
import dev.resilience.agent.observe.metrics.Meters;
import dev.resilience.agent.observe.view.Overview;
import dev.resilience.agent.observe.view.RecentEvents;
import dev.resilience.rules.AdminSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import net.bytebuddy.utility.StreamDrainer;

/** What each path answers. */
final class Pages {
  /** No resource but these is served. */
  private static final List<String> FILES =
      Arrays.asList(
          "/index.html",
          "/icon.svg",
          "/dashboard.css",
          "/dashboard.js",
          "/dom.js",
          "/charts.js",
          "/guards.js",
          "/story.js",
          "/text.js",
          "/uplot/uPlot.iife.min.js",
          "/uplot/uPlot.min.css");

  private final Overview overview;
  private final Supplier<Meters> meters;

  private final Supplier<AdminSettings> settings;

  Pages(Overview overview, Supplier<Meters> meters, Supplier<AdminSettings> settings) {

    this.overview = overview;
    this.meters = meters;

    this.settings = settings;
  }

  RecentEvents recentEvents() {
    return overview.recentEvents;
  }

  Response answer(Request request) {
    if (!AllowedHosts.allow(settings.get(), request.header("Host"))) {
      return Response.refusal(
          403, "to use this host name, add it to admin.allowedHosts in the rules file");
    }
    if (!request.method.equals("GET") && !request.method.equals("HEAD")) {
      return Response.refusal(405, "this server only reads; change the rules file instead");
    }
    try {
      return route(request);
    } catch (IOException | RuntimeException | LinkageError fault) {
      overview.rulebook.environment.events.fault("the admin server", fault);
      return Response.refusal(500, "the agent failed; see its log");
    }
  }

  private Response route(Request request) throws IOException {
    switch (request.path) {
      case "/metrics":
        return Response.of(request, "text/plain; version=0.0.4", meters.get()::scrape);
      case "/health":
        return json(request, overview.health());
      case "/guards":
        return json(request, overview.guards());
      case "/history":
        Json history = overview.history(request.parameter("rule"), request.parameter("target"));
        return history == null
            ? Response.refusal(404, "no guard has this rule and target")
            : json(request, history);
      case "/events":
        return json(request, overview.recentEvents.json());
      case "/events/stream":
        return Response.stream();
      case "/":
        return file(request, "/index.html");
      default:
        return FILES.contains(request.path)
            ? file(request, request.path)
            : Response.refusal(404, "try /, /health, /metrics, /guards, /events or /events/stream");
    }
  }

  private static Response json(Request request, Json json) throws IOException {
    return Response.of(
        request,
        "application/json",
        out -> out.write(json.toString().getBytes(StandardCharsets.UTF_8)));
  }

  private static Response file(Request request, String path) throws IOException {
    String extension = path.substring(path.lastIndexOf('.') + 1);
    String type =
        extension.equals("svg")
            ? "image/svg+xml"
            : extension.equals("js") ? "text/javascript" : "text/" + extension;
    try (InputStream in = Pages.class.getResourceAsStream(path.substring(1))) {
      if (in == null) {
        throw new FileNotFoundException(path);
      }
      return Response.of(request, type, out -> out.write(StreamDrainer.DEFAULT.drain(in)));
    }
  }
}
