<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.entente</groupId>
    <artifactId>entente-parent</artifactId>
    <version>2.0.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>entente-spring-tests</artifactId>
  <packaging>pom</packaging>
  <description>The starter's tests. This module checks their style, and boot3 and boot4 run them.</description>
</project>
