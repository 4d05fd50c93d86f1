package io.entente.undo.internal.record;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.Shelf;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.schema.Exemptions;
import io.entente.undo.internal.schema.Mappings;
import io.entente.undo.internal.schema.Writers;
import io.entente.undo.internal.sql.Parser;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all connections to one database share.
 *
 * @param images null in a survey, which stores none
 * @param current gives the calling thread's global transaction, or null
 */
public record Database(
    Dialect dialect,
    Parser parser,
    Catalog catalog,
    Writers writers,
    Mappings mappings,
    Exemptions exemptions,
    @Nullable Shelf images,
    Demand demand,
    long lockWaitMs,
    Supplier<@Nullable Enlistment> current) {
  public Shelf shelf() {
    return requireNonNull(images);
  }
}
