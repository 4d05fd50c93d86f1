/** Where a Snowflake gets its timestamps. */
@NullMarked
package io.entente.sdk.internal.ids;

import org.jspecify.annotations.NullMarked;
