/** The barrier and idempotence records in a participant's own SQL database. */
@NullMarked
package io.entente.jdbc;

import org.jspecify.annotations.NullMarked;
