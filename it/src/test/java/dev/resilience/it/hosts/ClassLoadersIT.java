package dev.resilience.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Eventually;
import java.io.IOException;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import legacy.hosts.Orders;
import legacy.hosts.containers.Osgi;
import legacy.hosts.startup.Libraries;
import legacy.hosts.startup.Plugins;
import legacy.jdbc.Sql;
import legacy.remote.Remote;
import legacy.startup.Surroundings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClassLoadersIT {
  private static final String ORDERS = Orders.class.getName();
  private static final String REMOTE = Remote.class.getName();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNamedModuleIsProtectedAlsoOnARuntimeOfJavaBaseAlone(boolean bare) throws IOException {
    String limit = "--limit-modules=" + (bare ? "java.base,java.instrument" : "java.se");
    String roots = "--add-modules=" + (bare ? "java.base" : "java.se");
    try (App app =
        App.withRules(
                OrderRules.ADMIN
                    + OrderRules.TEXT
                    + "  - {name: database, jdbc: '*', timeout: 1s}\n")
            .start(
                limit, roots, "--module-path", modularJar().toString(), "-m", "shop/" + REMOTE)) {
      assertThat(app.call(Libraries.class, "moduleOf", ORDERS).text()).isEqualTo("module shop");
      for (String type : new String[] {"java.sql.Driver", "java.util.logging.Logger"}) {
        assertThat(app.call(Surroundings.class, "loadClass", type).returned()).isEqualTo(!bare);
      }

      OrderRules.assertInForce(app);
      OrderRules.assertMetricsAreServed(app);
    }
  }

  @Test
  void aBundleThatImportsNothingIsProtected() throws IOException {
    Path bundle =
        new Archive("shop.jar")
            .text("META-INF/MANIFEST.MF", "Bundle-ManifestVersion: 2\nBundle-SymbolicName: shop\n")
            .applicationClasses("")
            .write();
    try (App app =
        App.withRules(OrderRules.TEXT)
            .jars("org.apache.felix:org.apache.felix.framework:7.0.5")
            .start(Osgi.class.getName(), bundle.toString(), REMOTE)) {
      assertThat(app.call(Libraries.class, "loaderOf", ORDERS).text())
          .contains("BundleClassLoader");

      OrderRules.assertInForce(app);
    }
  }

  /** WildFly's start script does the same for an agent in {@code MODULE_OPTS}. */
  @Test
  void jbossModulesMayLoadTheAgentWhichFindsTheRulesBesideItsJar() throws IOException {
    Path modules =
        dev.resilience.it.harness.Libraries.jars("org.jboss.modules:jboss-modules:2.1.5.Final")
            .get(0);
    Path agentFolder = Files.createDirectory(Build.newFolder().resolve("with spaces"));
    Path agent = Files.copy(Build.agentJar(), agentFolder.resolve("agent.jar"));
    Files.writeString(agentFolder.resolve("rules.yml"), OrderRules.ADMIN + OrderRules.TEXT);
    String module =
        """
        <module xmlns="urn:jboss:module:1.9" name="shop">
          <main-class name="%s"/>
          <resources><resource-root path="%s"/></resources>
          <dependencies><module name="java.se"/></dependencies>
        </module>
        """;
    try (App app =
        App.plain()
            .file(
                "modules/shop/main/module.xml",
                module.formatted(REMOTE, Build.applicationClasses()))
            .flags("-javaagent:" + modules)
            .start("-jar", modules.toString(), "-javaagent:" + agent, "-mp", "modules", "shop")) {
      assertThat(app.call(Libraries.class, "loaderOf", ORDERS).text())
          .contains("ModuleClassLoader");

      OrderRules.assertInForce(app);
      OrderRules.assertMetricsAreServed(app);
    }
  }

  @Test
  void anApplicationKeepsItsOwnOldCopiesOfTheAgentsLibraries() {
    try (App app =
        App.withRules(OrderRules.ADMIN + OrderRules.TEXT).jars("old-libraries").start()) {
      OrderRules.assertInForce(app);
      OrderRules.assertMetricsAreServed(app);

      Map.of(
              "org.yaml.snakeyaml.Yaml", "snakeyaml-1.13.jar",
              "net.bytebuddy.jar.asm.ClassReader", "byte-buddy-1.4.33.jar",
              "io.micrometer.core.instrument.Metrics", "micrometer-core-1.0.11.jar")
          .forEach(
              (type, jar) ->
                  assertThat(app.call(Libraries.class, "jarOf", type).text()).isEqualTo(jar));
      assertThat(app.call(Libraries.class, "parseYaml", "a: 1").value()).isEqualTo(Map.of("a", 1));
      for (String type :
          new String[] {"java.lang.invoke.MethodHandles", "java.net.Socket", "sun.nio.ch.Net"}) {
        app.call(Libraries.class, "breakInto", type).thrown(InaccessibleObjectException.class);
      }
    }
  }

  @Test
  void aClassThatLoadsInsideTheTransformerIsCaughtUpWith() {
    try (App app =
        App.withRules(
                """
                rules:
                  - {name: audit, method: legacy.hosts.startup.Plugins.Audit.record, mode: forcedOpen}
                  - {name: export, method: legacy.hosts.startup.Plugins.Exporter.export, mode: forcedOpen}
                """)
            .start()) {
      assertThat(app.call(Plugins.class, "load").value()).isEqualTo(true);
      Eventually.until("it is rejected", () -> app.call(Plugins.class, "audit").rejected());

      assertThat(app.call(Plugins.class, "exportWithLambda").rejected()).isTrue();
    }
  }

  @Test
  void aDatabaseEngineWithEveryMethodGuardedGivesTheSameAnswers() {
    String check =
        """
        create table t (id int primary key, name varchar, price decimal(9, 2));
        insert into t select x, 'n' || mod(x, 7), x / 4.0 from system_range(1, 200);
        create table checked (total decimal(9, 2) check (total = 5025));
        insert into checked select sum(s) from (select sum(price) s from t group by name);
        """;
    try (App app =
        App.withRules("rules: [{name: all, method: org.h2.**, per: target}]").jars("h2").start()) {
      app.call(Sql.class, "execute", "jdbc:h2:mem:woven", check).value();

      assertThat(
              app.call(Sql.class, "execute", "jdbc:h2:mem:woven", check.replace("5025", "5024"))
                  .thrown()
                  .message())
          .contains("Check constraint violation");
      app.awaitLogLines(200, "woven org.h2.");
      assertThat(app.logLines("as it is")).isEmpty();
    }
  }

  @Test
  void anEngineInClassFilesOfJava1RunsWithEveryMethodGuardedAndOneReplaced() {
    String rules =
        """
        rules:
          - {name: one, method: org.hsqldb.Library.soundex, mode: forcedOpen, fallback: [value: X]}
          - {name: all, method: org.hsqldb.**, per: target}
        """;
    try (App app =
        App.withRules(rules)
            .jars("hsqldb:hsqldb:1.8.0.10")
            .flags("-Djdbc.drivers=org.hsqldb.jdbcDriver")
            .start()) {
      String url = "jdbc:hsqldb:mem:old;user=sa";
      app.call(Sql.class, "execute", url, "create table t (s varchar, check (s = 'X42'))").value();

      app.call(Sql.class, "execute", url, "insert into t values (soundex('a') || (6 * 7))").value();
      assertThat(
              app.call(Sql.class, "execute", url, "insert into t values ('Y')").thrown().message())
          .contains("Check constraint violation");
      assertThat(app.logLines("as it is")).isEmpty();
    }
  }

  private static Path modularJar() throws IOException {
    Path source =
        Files.writeString(
            Build.newFolder().resolve("module-info.java"),
            "module shop { requires static java.sql; }");
    assertThat(ToolProvider.findFirst("javac").get().run(System.out, System.err, source.toString()))
        .isZero();
    return new Archive("shop.jar")
        .bytes("module-info.class", Files.readAllBytes(source.resolveSibling("module-info.class")))
        .applicationClasses("")
        .write();
  }
}
