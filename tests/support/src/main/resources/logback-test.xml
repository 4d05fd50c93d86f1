<configuration>
  <!-- Standard output is how child processes talk to their tests. -->
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.ratis" level="ERROR"/>
  <root level="INFO">
    <appender-ref ref="errors"/>
  </root>
</configuration>
