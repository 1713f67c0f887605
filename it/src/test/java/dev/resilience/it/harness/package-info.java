/**
 * Starts real JVMs with the built jar, and the servers that they call. It knows the agent only as a
 * file.
 *
 * <pre>
 * mvn -q -pl it -am verify -Dit.test=HttpRetryIT      one class, and no unit tests
 * </pre>
 *
 * <p>A JVM is costly, so one serves a whole test class, and each test has its own rule, port or
 * path. Up to three classes run at a time, each in its own process; a class's tests run in turn.
 *
 * <pre>{@code
 * class ExampleIT {
 *   @AutoClose static final Server server = Server.start();
 *   @AutoClose static final App app = App.withRules("""
 *       rules:
 *         - {name: flaky, http: "%s/flaky", retry: {waitDuration: 1ms}}
 *       """.formatted(server.address())).jars("h2").start();
 *
 *   @Test
 *   void aFailedGetIsSentAgain() {
 *     server.on("/flaky", Reply.status(503), Reply.ok("hello"));
 *     assertThat(app.call(JdkHttp.class, "get", server.url("/flaky")).text()).isEqualTo("200 hello");
 *     assertThat(server.requests("/flaky")).hasSize(2);
 *   }
 * }
 * }</pre>
 *
 * <p>A start that may skip, such as one on another JDK, belongs in {@code @BeforeAll}. Application
 * code is in {@code legacy.*} under {@code src/main}; library sets are listed in {@code
 * jar-sets.properties}. Each JVM's rules, output and log stay in {@code target/apps}.
 */
package dev.resilience.it.harness;
