<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-sdk-parent</artifactId>
    <version>2.0.0</version>
  </parent>

  <artifactId>entente-undo</artifactId>
  <description>The undo-log mode: rollback of ordinary SQL on H2, PostgreSQL and MariaDB/MySQL.</description>

  <dependencies>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-jdbc</artifactId>
    </dependency>
    <!-- It is used only where the application has it. -->
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>6.6.53.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.entente</groupId>
      <artifactId>entente-test-rigs</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The system tests use this module's fixtures. The jar is made even when it is empty. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- These tests wait for the databases half of their time. -->
          <forkCount>2</forkCount>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
