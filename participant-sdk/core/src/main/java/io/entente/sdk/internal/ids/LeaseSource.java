package io.entente.sdk.internal.ids;

import io.entente.protocol.internal.message.Response;
import org.jspecify.annotations.Nullable;

/** Gives timestamps that nobody else has for a worker number, after those of the current lease. */
public interface LeaseSource {
  Response.Lease extend(Response.@Nullable Lease current);
}
