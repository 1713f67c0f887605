<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.resilience</groupId>
    <artifactId>resilience-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>resilience-stress</artifactId>
  <description>jcstress tests of the agent's races, built only by the stress profile</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <jcstress.version>0.16</jcstress.version>
    <stress.mode>quick</stress.mode>
    <stress.tests>dev.resilience</stress.tests>
    <!-- More options for jcstress, such as those that narrow its JVMs to one. -->
    <stress.options/>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.resilience</groupId>
      <artifactId>resilience-agent</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jcstress</groupId>
      <artifactId>jcstress-core</artifactId>
      <version>${jcstress.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jcstress</groupId>
              <artifactId>jcstress-core</artifactId>
              <version>${jcstress.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <phase>verify</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <workingDirectory>${project.build.directory}</workingDirectory>
              <commandlineArgs>-classpath %classpath org.openjdk.jcstress.Main -m ${stress.mode} -t ${stress.tests} ${stress.options}</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
