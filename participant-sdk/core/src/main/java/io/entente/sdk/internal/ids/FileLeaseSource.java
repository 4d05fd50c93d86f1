package io.entente.sdk.internal.ids;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.entente.protocol.internal.message.Response;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Leases a configured worker its timestamps, and keeps in a file where the last range ended. */
public final class FileLeaseSource implements LeaseSource {
  private static final long LEASE_MS = 10_000;

  private final int worker;
  private final Path file;
  private final InstantSource clock;

  public FileLeaseSource(int worker, Path file, InstantSource clock) {
    this.worker = worker;
    this.file = file;
    this.clock = clock;
  }

  /** The mark is 13 digits, overwritten in place, and so within one sector. */
  @Override
  public Response.Lease extend(Response.@Nullable Lease current) {
    // Not a channel, which an interrupt of the thread that asks for an id would close.
    try (RandomAccessFile marks = new RandomAccessFile(file.toFile(), "rws")) {
      byte[] text = new byte[(int) Math.min(marks.length(), 100)];
      marks.readFully(text);
      String mark = new String(text, UTF_8).strip();
      if (!mark.matches("\\d{0,15}")) {
        throw new IOException("it does not hold a time in milliseconds");
      }
      long from =
          Math.max(
              Math.max(clock.millis(), current == null ? 0 : current.until()),
              mark.isEmpty() ? 0 : Long.parseLong(mark));
      marks.seek(0);
      marks.write(((from + LEASE_MS) + "\n").getBytes(UTF_8));
      return new Response.Lease(worker, from, from + LEASE_MS);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot use " + file + " for a Snowflake: " + e.getMessage(), e);
    }
  }
}
