package io.entente.spring.tests.startup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.util.ClassUtils;

/**
 * Applications that are compiled here and loaded from jars. The brokers' and clients' types are
 * stand-ins with the libraries' names, since the check knows them only by name.
 */
class EscapesInJarsTest extends EscapeContexts {
  private static final String TRANSACTIONAL = "@io.entente.spring.GlobalTransactional";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "org.springframework.kafka.core.KafkaOperations, send, metrics, sends a message",
    "org.springframework.amqp.core.AmqpTemplate, convertAndSend, receive, sends a message",
    "org.springframework.jms.core.JmsOperations, convertAndSend, browse, sends a message",
    "org.apache.rocketmq.spring.core.RocketMQTemplate, syncSend, getProducer, sends a message",
    "org.springframework.cloud.stream.function.StreamBridge, send, isAsync, sends a message",
    "org.springframework.mail.MailSender, send, createMimeMessage, sends mail",
    "org.springframework.data.mongodb.core.MongoOperations, save, findById, writes to MongoDB",
    "org.springframework.r2dbc.core.DatabaseClient, sql, getConnectionFactory, R2DBC",
    "io.grpc.stub.AbstractStub, charge, withDeadline, gRPC",
    "cn.hutool.http.HttpUtil, post, encodeParams, HTTP client",
    "org.apache.http.client.HttpClient, execute, getParams, HTTP client"
  })
  void aLibrarysWriteStopsTheStartAndItsOtherMethodsDoNot(
      String type, String write, String other, String finding) throws Exception {
    String library = "public class %s { public void %s() {} public void %s() {} }";
    assertThat(
            findingsIn(
                Map.of(
                    type,
                    library.formatted(ClassUtils.getShortName(type), write, other),
                    "com.acme.shop.Orders",
                    """
                    public class Orders {
                      static class Own extends %s {}
                      Own client = new Own();
                      %s public void writes() { client.%s(); }
                      %2$s public void other() { client.%s(); }
                    }\
                    """
                        .formatted(type, TRANSACTIONAL, write, other))))
        .singleElement()
        .asString()
        .contains("Orders.writes (Orders.java:4)", finding);
  }

  @Test
  void aDubboReferenceIsKnownByItsAnnotation() throws Exception {
    assertThat(
            findingsIn(
                Map.of(
                    "org.apache.dubbo.config.annotation.DubboReference",
                    "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)"
                        + " public @interface DubboReference {}",
                    "com.acme.shop.Orders",
                    """
                    public class Orders {
                      interface Stock { void take(); }
                      @org.apache.dubbo.config.annotation.DubboReference Stock stock;
                      %s public void place() { stock.take(); }
                    }\
                    """
                        .formatted(TRANSACTIONAL))))
        .singleElement()
        .asString()
        .contains("calls a Dubbo service with Orders.Stock.take");
  }

  @Test
  void aBulkheadsThreadPoolIsFoundAndItsSemaphoreIsNot() throws Exception {
    assertThat(
            findingsIn(
                Map.of(
                    "io.github.resilience4j.bulkhead.annotation.Bulkhead",
                    """
                    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
                    public @interface Bulkhead {
                      enum Type { SEMAPHORE, THREADPOOL }
                      Type type() default Type.SEMAPHORE;
                    }\
                    """,
                    "com.acme.shop.Stock",
                    """
                    import io.github.resilience4j.bulkhead.annotation.Bulkhead;
                    public class Stock {
                      org.springframework.jdbc.core.JdbcTemplate sql;
                      @Bulkhead public void limited() { sql.update(""); }
                      @Bulkhead(type = Bulkhead.Type.THREADPOOL) public void pooled() { sql.update(""); }
                    }\
                    """,
                    "com.acme.shop.Orders",
                    """
                    public class Orders {
                      Stock stock;
                      %s public void place() { stock.limited(); stock.pooled(); }
                    }\
                    """
                        .formatted(TRANSACTIONAL))))
        .singleElement()
        .asString()
        .contains("Stock.pooled", "use a semaphore bulkhead");
  }

  @Test
  void theApplicationsOtherModulesAreReadAndLibrariesAreNot() throws Exception {
    String client =
        "public class Client { public static void send() { new"
            + " org.springframework.web.client.RestTemplate().delete(\"\"); } }";
    assertThat(
            findingsIn(
                Map.of(
                    "com.acme.billing.Client",
                    client,
                    "com.vendor.Client",
                    client,
                    "com.acme.shop.Orders",
                    """
                    public class Orders {
                      %s public void own() { com.acme.billing.Client.send(); }
                      %1$s public void library() { com.vendor.Client.send(); }
                    }\
                    """
                        .formatted(TRANSACTIONAL))))
        .singleElement()
        .asString()
        .contains("Orders.own -> Client.send");
  }

  /**
   * Compiles the sources, puts each class into a jar of its own, and starts with Orders as a bean.
   */
  private List<String> findingsIn(Map<String, String> sources) throws Exception {
    Path classes = folder.resolve("classes");
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "-proc:none",
                "-d",
                classes.toString(),
                "-cp",
                System.getProperty("java.class.path")));
    for (Map.Entry<String, String> source : sources.entrySet()) {
      Path file = folder.resolve(source.getKey().replace('.', '/') + ".java");
      Files.createDirectories(file.getParent());
      Files.writeString(
          file, "package " + ClassUtils.getPackageName(source.getKey()) + "; " + source.getValue());
      arguments.add(file.toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, errors, arguments.toArray(String[]::new)))
        .as("%s", errors)
        .isZero();
    try (URLClassLoader loader = new URLClassLoader(jars(classes), getClass().getClassLoader())) {
      return findings(with(loader.loadClass("com.acme.shop.Orders")).withClassLoader(loader));
    }
  }

  private URL[] jars(Path classes) throws IOException {
    List<URL> jars = new ArrayList<>();
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path jar = folder.resolve(jars.size() + ".jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
          out.putNextEntry(new JarEntry(classes.relativize(file).toString().replace('\\', '/')));
          Files.copy(file, out);
        }
        jars.add(jar.toUri().toURL());
      }
    }
    return jars.toArray(URL[]::new);
  }
}
