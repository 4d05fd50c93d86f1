package io.entente.undo.internal.record.local;

import static java.util.Objects.requireNonNull;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.ImageTable;
import io.entente.undo.internal.schema.ExemptTables;
import io.entente.undo.internal.schema.OrmMappings;
import io.entente.undo.internal.schema.TableCache;
import io.entente.undo.internal.schema.UndoDialect;
import io.entente.undo.internal.schema.WritingFunctions;
import io.entente.undo.internal.sql.SqlParser;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all connections to one database share.
 *
 * @param images null in a survey, which stores none
 * @param current gives the calling thread's global transaction, or null
 */
public record UndoDatabase(
    UndoDialect dialect,
    SqlParser parser,
    TableCache catalog,
    WritingFunctions writers,
    OrmMappings mappings,
    ExemptTables exemptions,
    @Nullable ImageTable images,
    PoolDeadlockDetector demand,
    long lockWaitMs,
    Supplier<@Nullable Enlistment> current) {
  public ImageTable imageTable() {
    return requireNonNull(images);
  }
}
