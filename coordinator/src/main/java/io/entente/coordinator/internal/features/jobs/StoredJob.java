package io.entente.coordinator.internal.features.jobs;

import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.protocol.internal.Json;
import org.jspecify.annotations.Nullable;

/**
 * A job as it was last saved.
 *
 * @param definition its JSON document, or null once it has been deleted
 * @param owner the name of the token that saved it, which its runs belong to
 */
@Fact.Tag(7)
public record StoredJob(
    String name,
    long version,
    long at,
    String by,
    @Nullable String owner,
    @Nullable Json definition)
    implements Fact {
  static final String PREFIX = "job/";

  @Override
  public String place() {
    return PREFIX + name;
  }
}
