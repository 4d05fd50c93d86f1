<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-sdk-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-cache</artifactId>
  <description>A cache on Redis that transactional messages keep consistent.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-sdk</artifactId>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-test-support</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-undo</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-retry</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
