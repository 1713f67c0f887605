package dev.resilience.it.inbound;

import dev.resilience.it.harness.App;
import dev.resilience.it.harness.Build;
import dev.resilience.it.harness.Launch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import legacy.hosts.containers.Catalina;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Lays out {@code legacy.inbound} as an unpacked WAR. Its filter covers all but /bare. */
public final class WebApplication {
  private static final String WEB_XML =
      """
      <web-app xmlns="http://xmlns.jcp.org/xml/ns/javaee" version="3.1" metadata-complete="true">
        <absolute-ordering/>
        <filter>
          <filter-name>doorman</filter-name><filter-class>legacy.inbound.Doorman</filter-class>
          <async-supported>true</async-supported>
        </filter>
        <filter-mapping>
          <filter-name>doorman</filter-name><servlet-name>counter</servlet-name>
          <dispatcher>REQUEST</dispatcher><dispatcher>FORWARD</dispatcher><dispatcher>INCLUDE</dispatcher>
          <dispatcher>ERROR</dispatcher><dispatcher>ASYNC</dispatcher>
        </filter-mapping>
        <servlet>
          <servlet-name>counter</servlet-name><servlet-class>legacy.inbound.Counter</servlet-class>
          <async-supported>true</async-supported>
        </servlet>
        <servlet><servlet-name>bare</servlet-name><servlet-class>legacy.inbound.Counter</servlet-class></servlet>
        <servlet><servlet-name>mill</servlet-name><servlet-class>legacy.inbound.Mill</servlet-class></servlet>
        <servlet-mapping><servlet-name>counter</servlet-name><url-pattern>/*</url-pattern></servlet-mapping>
        <servlet-mapping><servlet-name>bare</servlet-name><url-pattern>/bare/*</url-pattern></servlet-mapping>
        <servlet-mapping><servlet-name>mill</servlet-name><url-pattern>/mill/*</url-pattern></servlet-mapping>
        <error-page><error-code>500</error-code><location>/closed/error</location></error-page>
      </web-app>
      """;

  private WebApplication() {}

  /** The package is "javax" or "jakarta". The classes are compiled once, and renamed to fit. */
  public static Path write(String api) throws IOException {
    Path war = Build.newFolder();
    Path classes = Files.createDirectories(war.resolve("WEB-INF/classes/legacy/inbound"));
    Files.writeString(war.resolve("WEB-INF/web.xml"), WEB_XML);
    Remapper renaming =
        new Remapper() {
          @Override
          public String map(String name) {
            return name.replace("javax/servlet/", api + "/servlet/");
          }
        };
    try (Stream<Path> files = Files.list(Build.applicationClasses().resolve("legacy/inbound"))) {
      for (Path file : files.toList()) {
        ClassWriter renamed = new ClassWriter(0);
        new ClassReader(Files.readAllBytes(file)).accept(new ClassRemapper(renamed, renaming), 0);
        Files.write(classes.resolve(file.getFileName()), renamed.toByteArray());
      }
    }
    return war;
  }

  /** Starts a JVM with one of Tomcat's library sets, whose own warnings are no trouble. */
  public static App withTomcat(Launch launch, String libs) {
    return launch.jars(libs).tolerating("Creation of SecureRandom").tolerating("leak").start();
  }

  /** Starts Tomcat in the JVM with the application at /shop, and returns its port. */
  public static int inTomcat(App app, String api) throws IOException {
    int port = app.call(Catalina.class, "start").number();
    app.call(Catalina.class, "deploy", write(api).toString()).value();
    return port;
  }
}
