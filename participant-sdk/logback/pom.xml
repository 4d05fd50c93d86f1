<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-sdk-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-logback</artifactId>
  <description>Sends the lines that Logback gets inside a transaction to the coordinator.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-sdk</artifactId>
    </dependency>
    <!-- The application brings its own version. -->
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-test-rigs</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-micrometer</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
