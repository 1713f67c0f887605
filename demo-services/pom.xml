<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.resilience</groupId>
    <artifactId>resilience-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>demo-services</artifactId>
  <description>Ordinary services with no resilience code, and the demo that runs them</description>
</project>
