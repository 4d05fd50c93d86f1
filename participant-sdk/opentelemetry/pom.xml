<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-sdk-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-opentelemetry</artifactId>
  <description>A client's trace context and its handlers' spans, in OpenTelemetry.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-sdk</artifactId>
    </dependency>
    <!-- The application brings its own version. -->
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-test-rigs</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-undo</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
