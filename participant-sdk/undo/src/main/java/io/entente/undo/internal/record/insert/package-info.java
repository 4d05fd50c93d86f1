/**
 * Takes the images of statements that may insert: INSERT, upserts, REPLACE, MERGE and writes inside
 * WITH.
 */
@NullMarked
package io.entente.undo.internal.record.insert;

import org.jspecify.annotations.NullMarked;
