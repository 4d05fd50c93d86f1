package io.entente.coordinator.internal.features.rules;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transaction or a plain call, as limits see it.
 *
 * @param token the name of the token that began it
 */
public record LimitedWork(
    @Nullable String token, Map<String, String> labels, List<String> resources) {}
