/**
 * The serving side: it announces resources, and runs the coordinator's calls behind their barriers.
 */
@NullMarked
package io.entente.sdk.internal.serving;

import org.jspecify.annotations.NullMarked;
