package io.entente.sharding.internal.growth;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * The result of a growth's switch task. The job stores it, so the names of its fields must not
 * depend on the user's mapper.
 *
 * @param rows how many rows have moved
 * @param caughtUp how many of them had changed since the copy
 * @param pauseMillis for how long this attempt paused writes
 */
public record SwitchResult(
    @JsonProperty("rows") long rows,
    @JsonProperty("caughtUp") long caughtUp,
    @JsonProperty("pauseMillis") long pauseMillis) {}
