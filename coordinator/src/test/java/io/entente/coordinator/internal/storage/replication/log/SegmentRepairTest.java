package io.entente.coordinator.internal.storage.replication.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.SizeInBytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A segment that Ratis has written, with the entries 5 to 7 and then its zeros. */
class SegmentRepairTest {
  private static final int SIZE = 32 << 10;

  private Path file;
  private LogSegmentPath segment;
  private byte[] whole;

  /** Where each entry starts, and then where the last one ends. */
  private final List<Integer> edges = new ArrayList<>(List.of("RaftLog1".length()));

  @BeforeEach
  void write(@TempDir Path folder) throws IOException {
    file = folder.resolve("log_inprogress_5");
    try (SegmentedRaftLogOutputStream out =
        new SegmentedRaftLogOutputStream(
            file.toFile(), false, SIZE, SIZE, ByteBuffer.allocateDirect(SIZE))) {
      for (int index = 5; index <= 7; index++) {
        LogEntryProto entry =
            LogEntryProto.newBuilder()
                .setTerm(1)
                .setIndex(index)
                .setStateMachineLogEntry(
                    StateMachineLogEntryProto.newBuilder()
                        .setLogData(ByteString.copyFromUtf8("x".repeat(130))))
                .build();
        out.write(entry);
        edges.add(edges.get(index - 5) + 2 + entry.getSerializedSize() + Integer.BYTES);
      }
      out.flush();
      whole = Files.readAllBytes(file);
    }
    assertThat(whole).hasSize(SIZE);
    segment = LogSegmentPath.matchLogSegment(file);
  }

  private int entriesThatRatisReads() throws IOException {
    return LogSegment.readSegmentFile(
        file.toFile(),
        segment.getStartEnd(),
        SizeInBytes.valueOf(SIZE),
        CorruptionPolicy.EXCEPTION,
        null,
        null);
  }

  @Test
  void aWriteThatIsCutShortAnywhereLosesOnlyItsOwnEntry() throws IOException {
    for (int cut = edges.get(2) + 1; cut < edges.get(3); cut++) {
      Files.write(file, Arrays.copyOf(Arrays.copyOf(whole, cut), SIZE));
      assertThatThrownBy(this::entriesThatRatisReads).isInstanceOf(ChecksumException.class);
      SegmentRepair.mend(segment, 4);
      assertThat(entriesThatRatisReads()).as("cut at %d", cut).isEqualTo(2);
    }
  }

  @Test
  void aChangedByteIsRefusedWhereverItIs() throws IOException {
    for (int place = edges.get(0); place < edges.get(3); place++) {
      byte[] damaged = whole.clone();
      damaged[place] ^= 0x10;
      Files.write(file, damaged);
      assertThatThrownBy(() -> SegmentRepair.mend(segment, 4), "a change at %d", place)
          .isInstanceOf(IOException.class);
      assertThat(Files.readAllBytes(file)).as("the evidence").isEqualTo(damaged);
    }
  }

  @Test
  void itIsDroppedOnlyIfTheSnapshotIsPastItsNextEntry() throws IOException {
    SegmentRepair.mend(segment, 7);
    assertThat(entriesThatRatisReads()).isEqualTo(3);
    SegmentRepair.mend(segment, 8);
    assertThat(file).doesNotExist();
  }
}
