<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.resilience</groupId>
    <artifactId>resilience-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>resilience-it</artifactId>
  <description>Real JVMs started with the built jar</description>

  <properties>
    <libs>${project.build.directory}/libs</libs>
    <!-- Stays false when -Dit.test skips the other modules' tests. -->
    <maven.test.skip>false</maven.test.skip>
  </properties>

  <profiles>
    <!-- Any other profile of this file switches "tests" off: the demo then downloads nothing for it. -->
    <profile>
      <id>demo</id>
      <properties>
        <maven.main.skip>true</maven.main.skip>
        <maven.test.skip>true</maven.test.skip>
      </properties>
    </profile>

    <profile>
      <id>tests</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>

      <dependencies>
        <!-- Only orders the build: tests see the agent as a jar file, never as classes. -->
        <dependency>
          <groupId>dev.resilience</groupId>
          <artifactId>resilience-agent</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>
          </exclusions>
        </dependency>

        <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.19.0</version><scope>test</scope></dependency>

        <!-- The benchmarks and their peers. -->
        <dependency><groupId>com.alibaba.csp</groupId><artifactId>sentinel-core</artifactId><version>1.8.10</version><scope>test</scope></dependency>
        <dependency><groupId>com.netflix.hystrix</groupId><artifactId>hystrix-core</artifactId><version>1.5.18</version><scope>test</scope></dependency>
        <dependency><groupId>dev.failsafe</groupId><artifactId>failsafe</artifactId><version>3.3.2</version><scope>test</scope></dependency>
        <dependency><groupId>io.github.resilience4j</groupId><artifactId>resilience4j-all</artifactId><scope>test</scope></dependency>
        <dependency><groupId>io.github.resilience4j</groupId><artifactId>resilience4j-micrometer</artifactId><scope>test</scope></dependency>
        <dependency><groupId>io.micrometer</groupId><artifactId>micrometer-registry-prometheus</artifactId><version>1.18.0</version><scope>test</scope></dependency>
        <dependency><groupId>org.openjdk.jmh</groupId><artifactId>jmh-core</artifactId><version>1.37</version><scope>test</scope></dependency>

        <!-- What the applications compile against. They run on the library sets below. -->
        <dependency><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>${h2.version}</version><scope>provided</scope></dependency>
        <dependency><groupId>com.zaxxer</groupId><artifactId>HikariCP</artifactId><version>4.0.3</version><scope>provided</scope></dependency>
      </dependencies>

      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <annotationProcessorPaths combine.children="append">
                    <path><groupId>org.openjdk.jmh</groupId><artifactId>jmh-generator-annprocess</artifactId><version>1.37</version></path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
              <execution>
                <id>java11</id>
                <goals><goal>compile</goal></goals>
                <configuration>
                  <release>11</release>
                  <compileSourceRoots>
                    <compileSourceRoot>${project.basedir}/src/main/java11</compileSourceRoot>
                  </compileSourceRoots>
                </configuration>
              </execution>
            </executions>
          </plugin>

          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <forkCount>${it.forks}</forkCount>
              <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dh2.bindAddress=127.0.0.1</argLine>
              <systemPropertyVariables>
                <bench>${bench}</bench>
                <it.target>${project.build.directory}</it.target>
                <it.agent>${project.basedir}/../agent/target/resilience-agent.jar</it.agent>
              </systemPropertyVariables>
            </configuration>
            <executions>
              <execution>
                <goals><goal>integration-test</goal><goal>verify</goal></goals>
              </execution>
            </executions>
          </plugin>

          <!-- Library sets, one execution each. List every jar: dependencies are not followed. -->
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>h2</id>
                <goals><goal>copy</goal></goals>
                <configuration>
                  <outputDirectory>${libs}/h2</outputDirectory>
                  <artifactItems>
                    <artifactItem><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>${h2.version}</version></artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
              <execution>
                <id>hikari4</id>
                <goals><goal>copy</goal></goals>
                <configuration>
                  <outputDirectory>${libs}/hikari4</outputDirectory>
                  <artifactItems>
                    <artifactItem><groupId>com.zaxxer</groupId><artifactId>HikariCP</artifactId><version>4.0.3</version></artifactItem>
                    <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></artifactItem>
                    <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>1.7.36</version></artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
              <execution>
                <id>hikari6</id>
                <goals><goal>copy</goal></goals>
                <configuration>
                  <outputDirectory>${libs}/hikari6</outputDirectory>
                  <artifactItems>
                    <artifactItem><groupId>com.zaxxer</groupId><artifactId>HikariCP</artifactId><version>6.3.0</version></artifactItem>
                    <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId><version>1.7.36</version></artifactItem>
                    <artifactItem><groupId>org.slf4j</groupId><artifactId>slf4j-nop</artifactId><version>1.7.36</version></artifactItem>
                  </artifactItems>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
