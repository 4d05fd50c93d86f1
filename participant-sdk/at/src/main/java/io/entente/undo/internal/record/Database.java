package io.entente.undo.internal.record;

import io.entente.sdk.internal.undo.Enlistment;
import io.entente.undo.internal.image.Shelf;
import io.entente.undo.internal.schema.Catalog;
import io.entente.undo.internal.schema.Dialect;
import io.entente.undo.internal.sql.Parser;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all connections to one database share.
 *
 * @param ignored the tables, in lower case, whose statements run as they are
 * @param current gives the calling thread's global transaction, or null
 */
public record Database(
    Dialect dialect,
    Parser parser,
    Catalog catalog,
    Shelf shelf,
    Demand demand,
    Set<String> ignored,
    long lockWaitMs,
    Supplier<@Nullable Enlistment> current) {}
