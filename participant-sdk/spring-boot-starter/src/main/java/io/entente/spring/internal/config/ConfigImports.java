package io.entente.spring.internal.config;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.config.ConfigData;
import org.springframework.boot.context.config.ConfigDataLoader;
import org.springframework.boot.context.config.ConfigDataLoaderContext;
import org.springframework.boot.context.config.ConfigDataLocation;
import org.springframework.boot.context.config.ConfigDataLocationResolver;
import org.springframework.boot.context.config.ConfigDataLocationResolverContext;
import org.springframework.boot.context.config.ConfigDataResource;
import org.springframework.core.env.MapPropertySource;

/**
 * Takes {@code entente:} in {@code spring.config.import}, and leaves a mark for {@link
 * ConfigFetcher}. It cannot connect yet, since a file that Boot reads later may name other servers.
 */
final class ConfigImports
    implements ConfigDataLocationResolver<ConfigImports.Import>,
        ConfigDataLoader<ConfigImports.Import> {
  private static final String PREFIX = "entente:";

  /** One location. */
  static final class Import extends ConfigDataResource {
    /** Empty for the application's own. */
    final String name;

    final boolean mayBeAway;

    private Import(ConfigDataLocation location) {
      super(location.isOptional());
      name = location.getNonPrefixedValue(PREFIX).strip();
      mayBeAway = location.isOptional();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Import that && name.equals(that.name) && mayBeAway == that.mayBeAway;
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }

    @Override
    public String toString() {
      return (mayBeAway ? ConfigDataLocation.OPTIONAL_PREFIX : "") + PREFIX + name;
    }
  }

  /**
   * It is empty, and not named as the source that follows it. Spring Cloud's refresh loads every
   * import again, and replaces sources by name.
   */
  static final class Mark extends MapPropertySource {
    final Import wanted;

    private Mark(Import wanted) {
      super("import of " + wanted, Map.of());
      this.wanted = wanted;
    }
  }

  @Override
  public boolean isResolvable(
      ConfigDataLocationResolverContext context, ConfigDataLocation location) {
    return location.hasPrefix(PREFIX);
  }

  @Override
  public List<Import> resolve(
      ConfigDataLocationResolverContext context, ConfigDataLocation location) {
    return List.of(new Import(location));
  }

  @Override
  public ConfigData load(ConfigDataLoaderContext context, Import wanted) {
    return new ConfigData(List.of(new Mark(wanted)));
  }
}
