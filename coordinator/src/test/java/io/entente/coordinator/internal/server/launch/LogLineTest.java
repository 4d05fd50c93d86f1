package io.entente.coordinator.internal.server.launch;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.PatternLayout;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogLineTest {
  @ParameterizedTest
  @CsvSource({"INFO,false", "WARN,true", "ERROR,true", "DEBUG,false"})
  void aLineIsWhatLogbacksPatternWouldMake(String level, boolean detailed) {
    LoggerContext context = new LoggerContext();
    PatternLayout pattern = new PatternLayout();
    pattern.setContext(context);
    pattern.setPattern(
        "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %replace([%X] ){'^\\[] $', ''}%msg%n");
    pattern.start();
    LogLine line = new LogLine();
    line.start();
    LoggingEvent event =
        new LoggingEvent(
            "",
            context.getLogger("test"),
            Level.toLevel(level),
            "parked: {}",
            detailed ? new IllegalStateException("outer", new Exception("inner")) : null,
            new Object[] {"100%"});
    event.setMDCPropertyMap(detailed ? Map.of("xid", "x", "branch", "in") : Map.of());

    assertThat(line.doLayout(event)).contains("parked: 100%").isEqualTo(pattern.doLayout(event));
  }
}
