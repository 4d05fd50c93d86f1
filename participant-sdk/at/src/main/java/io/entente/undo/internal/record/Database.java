package io.entente.undo.internal.record;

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
 * @param current gives the calling thread's global transaction, or null
 */
public record Database(
    Dialect dialect,
    Parser parser,
    Catalog catalog,
    Writers writers,
    Mappings mappings,
    Exemptions exemptions,
    Shelf shelf,
    Demand demand,
    long lockWaitMs,
    Supplier<@Nullable Enlistment> current) {}
