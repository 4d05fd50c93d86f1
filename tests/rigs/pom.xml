<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>entente-test-rigs</artifactId>
  <description>Coordinators, clusters, participants and API clients for tests.</description>

  <properties>
    <!-- This is test code, so it is linted but not checked for nullness. -->
    <error-prone.flags>-XepDisableAllChecks</error-prone.flags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-test-support</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-example-processes</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.networknt</groupId>
      <artifactId>json-schema-validator</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
