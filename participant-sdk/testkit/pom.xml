<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-sdk-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-testkit</artifactId>
  <description>A real coordinator inside a test, and a checker for handlers.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-sdk</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-coordinator</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
