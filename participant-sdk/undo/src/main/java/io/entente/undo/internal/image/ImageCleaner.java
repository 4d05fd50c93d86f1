package io.entente.undo.internal.image;

import io.entente.protocol.internal.Text;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops the images of committed branches, in batches and after their Confirms have been answered.
 * What it loses or fails at does no harm, and goes with the barrier's purge.
 */
public final class ImageCleaner {
  private static final Logger LOG = LoggerFactory.getLogger(ImageCleaner.class);
  private static final long PAUSE_MS = 200;
  private static final int BATCH = 500;
  private static final int MAX_WAITING = 100_000;

  private final DataSource source;
  private final ImageTable imageTable;
  private final BlockingQueue<ImageTable.Place> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("entente-sweep", true));

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  public ImageCleaner(DataSource source, ImageTable imageTable) {
    this.source = source;
    this.imageTable = imageTable;
    thread.scheduleWithFixedDelay(this::sweep, PAUSE_MS, PAUSE_MS, TimeUnit.MILLISECONDS);
  }

  /** Returns false if too many are waiting. */
  public boolean add(ImageTable.Place place) {
    return waiting.offer(place);
  }

  private synchronized void sweep() {
    List<ImageTable.Place> batch = new ArrayList<>();
    try {
      while (waiting.drainTo(batch, BATCH) > 0) {
        drop(batch);
        batch.clear();
      }
    } catch (SQLException | RuntimeException e) {
      LOG.warn(
          "cannot drop {} images, which stay until the barrier's purge: {}",
          batch.size(),
          Text.printable(e.toString()));
    }
  }

  private void drop(List<ImageTable.Place> batch) throws SQLException {
    try (Connection connection = source.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(false);
      try {
        imageTable.drop(connection, batch);
        connection.commit();
      } finally {
        connection.rollback();
        connection.setAutoCommit(autoCommit);
      }
    }
  }

  public void close() {
    thread.shutdown();
    sweep();
  }
}
