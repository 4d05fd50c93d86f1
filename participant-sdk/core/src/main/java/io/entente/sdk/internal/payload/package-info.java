/**
 * Users' values to JSON and back: a value arrives as it was sent, or it is refused. Other packages
 * use {@code PayloadCodec} and {@code RequestWriter}. This one knows only Jackson and the protocol.
 */
@NullMarked
package io.entente.sdk.internal.payload;

import org.jspecify.annotations.NullMarked;
