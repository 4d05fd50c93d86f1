package io.entente.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.spring.internal.config.EntenteProperties;
import java.io.IOException;
import java.io.StringReader;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;

/** A key must be one that the starter or Boot declares, and the starter must take its values. */
final class PropertiesBlocks {
  private PropertiesBlocks() {}

  static void check(Block block) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(block.text()));
    Set<String> unknown = new HashSet<>(properties.stringPropertyNames());
    for (Resource metadata :
        new PathMatchingResourcePatternResolver()
            .getResources("classpath*:META-INF/spring-configuration-metadata.json")) {
      new ObjectMapper()
          .readTree(metadata.getContentAsByteArray())
          .path("properties")
          .forEach(property -> unknown.remove(property.path("name").asText()));
    }
    unknown.removeIf(
        key -> key.startsWith("spring.ssl.bundle.pem.")); // Its keys are bundles' names.
    assertThat(unknown).as("unknown properties").isEmpty();
    new Binder(new MapConfigurationPropertySource(properties))
        .bindOrCreate("entente", EntenteProperties.class);
  }
}
