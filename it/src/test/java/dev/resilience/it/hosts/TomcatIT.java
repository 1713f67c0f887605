package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Eventually;
import dev.resilience.it.harness.H2;
import dev.resilience.it.harness.Libraries;
import dev.resilience.it.harness.Reply;
import dev.resilience.it.harness.Server;
import java.io.IOException;
import java.nio.file.Path;
import legacy.hosts.Downloads;
import legacy.hosts.containers.Catalina;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TomcatIT {
  private static final String RULES =
      OrderRules.ADMIN
          + OrderRules.TEXT
          + """
            - {name: database, jdbc: "*", circuitBreaker: true, retry: true, timeout: 1h}
          """;
  private static final String WEB_XML =
      """
      <web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="4.0" metadata-complete="true">
        <absolute-ordering/>
        <servlet>
          <servlet-name>shop</servlet-name>
          <servlet-class>legacy.hosts.shop.ShopServlet</servlet-class>
        </servlet>
        <servlet-mapping>
          <servlet-name>shop</servlet-name>
          <url-pattern>/*</url-pattern>
        </servlet-mapping>
      </web-app>
      """;

  @ParameterizedTest
  @CsvSource({"17, 20", "8, 1"})
  void aWarIsProtectedEachTimeItIsDeployedAndItsOldLoadersAreCollected(int jdk, int redeployments)
      throws IOException {
    Path war =
        new Archive("shop.war")
            .text("WEB-INF/web.xml", WEB_XML)
            .applicationClasses("WEB-INF/classes/")
            .jars("WEB-INF/lib/", Libraries.jars("h2"))
            .write();
    try (H2 h2 = H2.start();
        Server server = Server.start();
        App app =
            App.withRules(RULES)
                .jdk(jdk)
                .jars("tomcat9")
                .tolerating("canonical file name cache")
                .tolerating("Creation of SecureRandom instance")
                .file("webapps/.keep", "")
                .flags(
                    "-Dshop.database=" + h2.url("shop" + jdk),
                    "-Dshop.catalog=" + server.url("/catalog"),
                    "-Dshop.silentPort=" + server.port(),
                    // The JDK's own caches hold classes softly.
                    "-XX:SoftRefLRUPolicyMSPerMB=0",
                    // As catalina.sh has them, for Tomcat's own search for leaks.
                    "-XX:+IgnoreUnrecognizedVMOptions",
                    "--add-opens=java.base/java.lang=ALL-UNNAMED",
                    "--add-opens=java.base/java.io=ALL-UNNAMED",
                    "--add-opens=java.base/java.util=ALL-UNNAMED",
                    "--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
                    "--add-opens=java.rmi/sun.rmi.transport=ALL-UNNAMED")
                .start()) {
      h2.execute("shop" + jdk, "create table visits (id int)");
      String url = "http://127.0.0.1:" + app.call(Catalina.class, "start").number() + "/shop/";

      for (int i = 0; i <= redeployments; i++) {
        if (i > 0) {
          app.call(Catalina.class, "undeploy").value();
        }
        app.call(Catalina.class, "deploy", war.toString()).value();
        server.on("/catalog", Reply.status(503), Reply.ok("catalog"));
        assertThat(Downloads.firstLine(url))
            .matches(
                "(ParallelWebappClassLoader\\|){2}(quoted in run 3\\|){2}best sellers\\|last good true"
                    + "\\|resilience-.*\\|catalog\\|resilience: reading.*");
      }

      assertThat(h2.number("shop" + jdk, "select count(*) from visits"))
          .isEqualTo(redeployments + 1);
      app.awaitLogLines(redeployments + 1, "woven org.h2.jdbc.JdbcStatement ");
      Eventually.passes(() -> assertThat(liveLoaders(app)).isOne());
      app.call(Catalina.class, "undeploy").value();
      Eventually.passes(() -> assertThat(liveLoaders(app)).isZero());
      assertThat(app.log()).doesNotContain("SEVERE");
    }
  }

  private static int liveLoaders(App app) {
    return app.call(Catalina.class, "liveLoaders").number();
  }
}
