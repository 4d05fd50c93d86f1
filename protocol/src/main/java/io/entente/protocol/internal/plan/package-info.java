/**
 * What a caller asks for, and the checks on it. Component names are the format on the wire and in
 * the journal.
 */
@NullMarked
package io.entente.protocol.internal.plan;

import org.jspecify.annotations.NullMarked;
