package io.entente.cache;

import java.time.Duration;

/** A cache's options, which {@link Cache.Builder} describes. */
record CacheSettings(
    String name,
    Duration expiry,
    Duration absentExpiry,
    Duration lease,
    Duration mark,
    boolean strict,
    Duration strictWait) {}
