package io.entente.undo.internal.image;

import java.io.IOException;

/** Reaches the undo log's own codec. */
public final class StoredImages {
  private StoredImages() {}

  /** What the undo log would store for the changes that it reads from these bytes. */
  public static byte[] rewrite(byte[] stored) throws IOException {
    ImageCodec images = new ImageCodec();
    return images.encode(images.decode(stored));
  }
}
