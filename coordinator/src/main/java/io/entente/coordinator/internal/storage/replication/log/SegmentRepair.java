package io.entente.coordinator.internal.storage.replication.log;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.apache.ratis.util.SizeInBytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Mends what a crash can leave in the newest file of the Raft log, and Ratis would not start on. An
 * entry there is a varint length, a protobuf message and a checksum.
 */
final class SegmentRepair {
  private static final Logger LOG = LoggerFactory.getLogger(SegmentRepair.class);
  private static final Pattern NAME = Pattern.compile("log_inprogress_(\\d+)");

  /** More than an entry has before its body, and less than any whole one. */
  private static final int HEAD_BYTES = 24;

  private SegmentRepair() {}

  /** Leaves a segment that is closed as it is. Throws on damage that no crash explains. */
  static void mend(LogSegmentPath segment, long snapshotIndex) throws IOException {
    Matcher name = NAME.matcher(segment.getPath().getFileName().toString());
    // A crash just after a snapshot has arrived leaves a segment that ends before it. Ratis would
    // keep that, and then refuse every entry for the gap.
    if (name.matches() && Long.parseLong(name.group(1)) + wholeEntries(segment) <= snapshotIndex) {
      Files.delete(segment.getPath());
    }
  }

  /**
   * Ratis drops an entry that the file's end cuts short. But it fills the file with zeros ahead of
   * its writes, so that a write that is cut short shows as a wrong checksum instead.
   */
  private static int wholeEntries(LogSegmentPath segment) throws IOException {
    try {
      return count(segment);
    } catch (ChecksumException e) {
      if (!isCutShort(Files.readAllBytes(segment.getPath()), Math.toIntExact(e.getPos()))) {
        throw e;
      }
      LOG.warn("dropping a write that was cut short at the end of {}", segment.getPath());
      try (FileChannel file = FileChannel.open(segment.getPath(), StandardOpenOption.WRITE)) {
        file.truncate(e.getPos()).force(true);
      }
      return count(segment);
    }
  }

  private static int count(LogSegmentPath segment) throws IOException {
    return LogSegment.readSegmentFile(
        segment.getPath().toFile(),
        segment.getStartEnd(),
        SizeInBytes.valueOf("32MB"),
        CorruptionPolicy.EXCEPTION,
        null,
        entry -> {});
  }

  /** Whether the file is all zeros from inside the entry that starts at this place. */
  private static boolean isCutShort(byte[] file, int start) {
    int written = file.length - start;
    while (written > 0 && file[start + written - 1] == 0) {
      written--;
    }
    if (written <= HEAD_BYTES) {
      return true;
    }
    CodedInputStream entry = CodedInputStream.newInstance(file, start, file.length - start);
    try {
      // A damaged length may point into the zeros too, but then the fields do not add up to it.
      entry.pushLimit(entry.readRawVarint32());
      while (!entry.isAtEnd()) {
        entry.skipField(entry.readTag());
      }
    } catch (IOException e) {
      return false;
    }
    return written < entry.getTotalBytesRead() + Integer.BYTES;
  }
}
