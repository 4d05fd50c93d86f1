<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>entente-chaos</artifactId>
  <description>Runs the bank example under kills, cut links and power cuts, and audits its books.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-undo</artifactId>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-example-bank</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
