package io.entente.coordinator.internal.storage.journal;

import static java.util.Objects.requireNonNull;

import io.entente.protocol.internal.Text;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** RocksDB's native library and its options, which must outlive the database that uses them. */
final class RocksOptions implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RocksOptions.class);
  private static final long MIB = 1 << 20;
  private static final int FILES_PER_MIB = 2;

  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final org.rocksdb.Logger log;
  final DBOptions database;
  final List<ColumnFamilyDescriptor> families;
  final WriteOptions synced;
  final WriteOptions unsynced;
  final CompactRangeOptions compaction;

  RocksOptions(boolean create, boolean member, boolean readOnly, long cacheBytes)
      throws IOException {
    RocksLibrary.load();
    log =
        own(
            new org.rocksdb.Logger(InfoLogLevel.FATAL_LEVEL) {
              @Override
              protected void log(InfoLogLevel level, String message) {
                if (level != InfoLogLevel.HEADER_LEVEL) {
                  LOG.warn("RocksDB: {}", Text.printable(message.strip()));
                }
              }
            });
    database =
        own(trackingLogs())
            .setCreateIfMissing(create)
            .setCreateMissingColumnFamilies(create)
            .setLogger(log)
            // The default mode would drop acknowledged records behind a damaged one in silence.
            // That suits a member, which does not sync and gets them again from its Raft log.
            .setWalRecoveryMode(
                member
                    ? WALRecoveryMode.PointInTimeRecovery
                    : WALRecoveryMode.TolerateCorruptedTailRecords)
            // Bounds what a restart has to replay.
            .setMaxTotalWalSize(32 * MIB)
            // Readers beside a live server need this, and keep the files that it deletes.
            .setMaxOpenFiles(readOnly ? -1 : (int) (cacheBytes / MIB * FILES_PER_MIB))
            .setTableCacheNumshardbits(1);
    Cache cache = own(new LRUCache(cacheBytes, 2, false, 0.5));
    BlockBasedTableConfig ordered = paged(cache).setBlockSize(16 << 10);
    BlockBasedTableConfig filtered =
        paged(cache).setFilterPolicy(own(new BloomFilter(10))).setPartitionFilters(true);
    compaction =
        own(new CompactRangeOptions())
            .setExclusiveManualCompaction(false)
            .setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
    families =
        List.of(
            family("default", filtered, 4 * MIB),
            family("events", ordered, 16 * MIB),
            // Small, since a list of open transactions steps over every key that is in memory.
            family("open", ordered, MIB),
            family("xids", filtered, 8 * MIB));
    synced = own(new WriteOptions()).setSync(true);
    unsynced = own(new WriteOptions());
  }

  /** Indexes and filters grow with history, so they are read in pages and live in the cache. */
  private static BlockBasedTableConfig paged(Cache cache) {
    return new BlockBasedTableConfig()
        .setBlockCache(cache)
        .setIndexType(IndexType.kTwoLevelIndexSearch)
        .setCacheIndexAndFilterBlocks(true)
        .setCacheIndexAndFilterBlocksWithHighPriority(true)
        .setPinTopLevelIndexAndFilter(true)
        // Each new xid is looked for in every one of these few files.
        .setPinL0FilterAndIndexBlocksInCache(true);
  }

  /** Only the newest log may be torn, so the manifest keeps the length of each older one. */
  private static DBOptions trackingLogs() {
    Properties options = new Properties();
    options.setProperty("track_and_verify_wals_in_manifest", "true"); // It has no setter.
    try (ConfigOptions strict = new ConfigOptions()) {
      return requireNonNull(DBOptions.getDBOptionsFromProps(strict, options));
    }
  }

  /** Warnings start once the database is open: a failure to open is reported in one line. */
  void logWarnings() {
    log.setInfoLogLevel(InfoLogLevel.WARN_LEVEL);
  }

  private ColumnFamilyDescriptor family(String name, BlockBasedTableConfig table, long buffer) {
    return new ColumnFamilyDescriptor(
        JournalFormat.bytes(name),
        own(new ColumnFamilyOptions())
            .setTableFormatConfig(table)
            .setWriteBufferSize(buffer)
            .setMaxWriteBufferNumber(3)
            // New keys overlap only the newest table, which each compaction writes again whole.
            .setTargetFileSizeBase(16 * MIB)
            // A compaction needs room for its output first, and must find that within
            // min-free-disk.
            .setMaxBytesForLevelBase(64 * MIB)
            .setMaxCompactionBytes(96 * MIB)
            .setLevel0FileNumCompactionTrigger(8)
            // Every new xid is looked up first, and is nearly always absent.
            .setMemtablePrefixBloomSizeRatio(table.filterPolicy() == null ? 0 : 0.02)
            .setMemtableWholeKeyFiltering(true)
            .setCompressionType(CompressionType.LZ4_COMPRESSION));
  }

  private <T extends AbstractNativeReference> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  @Override
  public void close() {
    owned.forEach(AbstractNativeReference::close);
  }
}
