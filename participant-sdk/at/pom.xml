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
    <dependency>
      <groupId>com.github.jsqlparser</groupId>
      <artifactId>jsqlparser</artifactId>
      <version>5.4</version>
      <!-- The jar has its own copy, so applications neither get this one nor can replace it. -->
      <optional>true</optional>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <!--
    JSqlParser is renamed into target/classes before the compiler runs, and the sources import the
    new names. Shading the finished jar would leave "mvn test" and the scripts in bin/, which run on
    target/classes, with other code than users get.
  -->
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/shaded/jsqlparser.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>com.github.jsqlparser:jsqlparser</include>
                </includes>
                <excludes>
                  <exclude>io.entente:*</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>com.github.jsqlparser:jsqlparser</artifact>
                  <includes>
                    <include>net/sf/jsqlparser/**</include>
                  </includes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>net.sf.jsqlparser</pattern>
                  <shadedPattern>io.entente.shaded.internal.jsqlparser</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <executions>
          <execution>
            <phase>process-resources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <unzip src="${project.build.directory}/shaded/jsqlparser.jar" dest="${project.build.outputDirectory}"/>
                <copy file="${project.basedir}/../../LICENSE" todir="${project.build.outputDirectory}/META-INF"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
