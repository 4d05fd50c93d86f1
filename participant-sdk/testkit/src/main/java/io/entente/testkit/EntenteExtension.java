package io.entente.testkit;

import io.entente.sdk.Entente;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives JUnit 5 and 6 tests a {@link TestCoordinator}, and clients of it, as parameters. Each test
 * has its own coordinator, unless a {@code @BeforeAll} method or the constructor has asked for one,
 * which the class then shares. Each {@link Entente} parameter is a new client, of the application
 * "test".
 *
 * <pre>{@code
 * @ExtendWith(EntenteExtension.class)
 * class TransferTest {
 *   @Test
 *   void commits(Entente entente) { ... }
 * }
 * }</pre>
 */
public final class EntenteExtension implements ParameterResolver {
  private final Map<String, String> settings;

  /** With the default settings. */
  public EntenteExtension() {
    this(Map.of());
  }

  private EntenteExtension(Map<String, String> settings) {
    this.settings = settings;
  }

  /**
   * For {@code @RegisterExtension}, with settings as {@link TestCoordinator#start(Map)} takes them.
   */
  public static EntenteExtension with(Map<String, String> settings) {
    return new EntenteExtension(Map.copyOf(settings));
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == TestCoordinator.class || type == Entente.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    ExtensionContext.Store store =
        context.getStore(ExtensionContext.Namespace.create(EntenteExtension.class, settings));
    Owned shared = store.get(TestCoordinator.class, Owned.class);
    TestCoordinator coordinator =
        shared == null ? TestCoordinator.start(settings) : (TestCoordinator) shared.resource;
    if (shared == null) {
      store.put(TestCoordinator.class, new Owned(coordinator));
    }
    if (parameter.getParameter().getType() == TestCoordinator.class) {
      return coordinator;
    }
    Entente client = Entente.connect(coordinator.address(), "test");
    store.put(client, new Owned(client));
    return client;
  }

  /**
   * JUnit closes these with their context, last first: before 5.13 by the one interface, and since
   * by the other.
   */
  @SuppressWarnings("deprecation")
  private record Owned(AutoCloseable resource)
      implements ExtensionContext.Store.CloseableResource, AutoCloseable {
    @Override
    public void close() throws Exception {
      resource.close();
    }
  }
}
