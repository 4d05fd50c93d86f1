<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-sdk-parent</artifactId>
  <packaging>pom</packaging>
  <description>The SDK's modules, each with its sources and Javadoc.</description>

  <modules>
    <module>core</module>
    <module>jdbc</module>
    <module>undo</module>
    <module>redis</module>
    <module>mongo</module>
    <module>cache</module>
    <module>sharding</module>
    <module>retry</module>
    <module>micrometer</module>
    <module>opentelemetry</module>
    <module>logback</module>
    <module>testkit</module>
    <module>store-contract</module>
    <module>spring-boot-starter</module>
  </modules>

  <profiles>
    <profile>
      <!-- -Dquick leaves this out. -->
      <id>release</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
