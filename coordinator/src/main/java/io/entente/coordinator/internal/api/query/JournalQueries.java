package io.entente.coordinator.internal.api.query;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.entente.coordinator.internal.dispatch.ResourceRegistry;
import io.entente.coordinator.internal.storage.journal.JournalReader;
import io.entente.coordinator.internal.storage.journal.RocksStore;
import io.entente.coordinator.internal.storage.journal.StoredTransaction;
import io.entente.coordinator.internal.transaction.engine.Destination;
import io.entente.coordinator.internal.transaction.state.Event;
import io.entente.coordinator.internal.transaction.state.Fact;
import io.entente.coordinator.internal.transaction.state.JournalClock;
import io.entente.coordinator.internal.transaction.state.JournalEntry;
import io.entente.coordinator.internal.transaction.state.Principal;
import io.entente.coordinator.internal.transaction.state.ResourceBinding;
import io.entente.coordinator.internal.transaction.state.SuspendedCounts;
import io.entente.coordinator.internal.transaction.state.TransactionState;
import io.entente.protocol.ErrorCode;
import io.entente.protocol.internal.Json;
import io.entente.protocol.internal.RefusedException;
import io.entente.protocol.internal.Text;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers questions from a store. Each page has a budget, however large the log is. */
public final class JournalQueries implements JournalSource {
  private static final int DUMP_RECORDS = 2000;
  private static final int DUMP_BYTES = 4 << 20;

  /** What an SDK announces for a plain service, or for a resource that has no barrier. */
  private static final String NO_STORE = "none";

  private final RocksStore store;
  private final JournalReader reader;
  private final Runnable refresh;
  private final Supplier<List<ResourceRegistry.ResourceLoad>> connected;
  private final ObjectMapper mapper;
  private final Principal who;

  /** Takes a {@code refresh} that returns once the store shows all that callers have been told. */
  public JournalQueries(
      RocksStore store, Runnable refresh, Supplier<List<ResourceRegistry.ResourceLoad>> connected) {
    this(store, refresh, connected, Views.mapper(), Principal.ANYONE, bytes -> {});
  }

  private JournalQueries(
      RocksStore store,
      Runnable refresh,
      Supplier<List<ResourceRegistry.ResourceLoad>> connected,
      ObjectMapper mapper,
      Principal who,
      LongConsumer room) {
    this.mapper = mapper;
    this.who = who;
    this.store = store;
    this.refresh = refresh;
    this.connected = connected;
    reader = new JournalReader(store, room);
  }

  /** Returns once the store shows all that callers have been told. */
  public void refresh() {
    refresh.run();
  }

  /**
   * The same log, as far as the principal may see it.
   *
   * @param room hears the size of a large transaction before that is read, and may refuse
   */
  public JournalQueries as(Principal reader, LongConsumer room) {
    return new JournalQueries(store, refresh, connected, mapper, reader, room);
  }

  @Override
  public Views.TransactionPage list(TransactionSearch search) {
    List<Views.TransactionView> found = new ArrayList<>();
    String next =
        scan(search, any -> true, transaction -> found.add(ViewBuilder.summary(transaction)));
    return new Views.TransactionPage(found, next);
  }

  /** Gives one page of what meets the search and the filter, and returns the next one's cursor. */
  public @Nullable String scan(
      TransactionSearch search,
      Predicate<TransactionState> filter,
      Consumer<TransactionState> found) {
    long below = cursor(search.after(), Long.MAX_VALUE);
    refresh.run();
    SearchPage listing = new SearchPage(search, filter.and(who::sees), found);
    List<JournalClock.Era> eras = JournalClock.of(reader).eras();
    // A period is another range of transactions after each step of the clock.
    for (int i = eras.size() - 1; i >= 0 && listing.next() == null; i--) {
      JournalClock.Era era = eras.get(i);
      long top = Math.max(1, Math.min(below, (search.period().untilMs() + era.offsetMs()) * 1000));
      long bottom = Math.max(era.from(), (search.period().sinceMs() + era.offsetMs()) * 1000);
      Predicate<StoredTransaction> visitor =
          records -> records.began() >= bottom && listing.visit(records);
      if (search.needsOnlyOpen()) {
        reader.scanOpenDown(
            top, search.needsSuspended(SuspendedCounts.of(reader).stuck() > 0), visitor);
      } else {
        reader.scanDown(top, visitor);
      }
      below = Math.min(below, era.from());
    }
    return listing.next();
  }

  public Optional<TransactionState> find(String xid) {
    refresh.run();
    Optional<TransactionState> found = Optional.ofNullable(reader.find(xid));
    found.ifPresent(transaction -> who.require(who.sees(transaction), "see", transaction));
    return found;
  }

  @Override
  public Views.TransactionView show(String xid) {
    refresh.run();
    return current(xid);
  }

  /**
   * A transaction as the disk has it, with no wait. One who only takes part in it gets an outline.
   */
  public Views.TransactionView current(String xid) {
    return of(existing(xid));
  }

  /** The same, from entries that are at hand. */
  public Views.TransactionView of(List<JournalEntry> entries) {
    TransactionState transaction = TransactionState.replay(entries);
    return who.sees(transaction)
        ? ViewBuilder.whole(transaction, entries)
        : ViewBuilder.outline(transaction, who.controls(transaction));
  }

  public Views.Calls calls(String xid) {
    refresh.run();
    List<JournalEntry> entries = existing(xid);
    TransactionState transaction = TransactionState.replay(entries);
    who.require(who.sees(transaction), "see", transaction);
    return CallTimeline.of(entries);
  }

  private List<JournalEntry> existing(String xid) {
    List<JournalEntry> entries = reader.entries(xid);
    if (entries.isEmpty()) {
      throw new RefusedException(
          ErrorCode.NOT_FOUND,
          "no transaction has the xid "
              + Text.quote(xid)
              + ": it has not begun, or it finished longer ago than the retention");
    }
    return entries;
  }

  @Override
  public Views.RecordPage dump(@Nullable String after) {
    who.require(Principal.Role.VIEWER, "*");
    long above = cursor(after, 0);
    refresh.run();
    Dump dump = new Dump();
    reader.scanUp(above, dump::visit);
    return new Views.RecordPage(dump.records, dump.next);
  }

  @Override
  public Views.Participants participants() {
    refresh.run();
    Map<String, Views.ResourceView> resources = new TreeMap<>();
    for (ResourceBinding binding : reader.facts(Fact.BINDINGS, ResourceBinding.class)) {
      resources.put(
          binding.resource(),
          new Views.ResourceView(
              binding.resource(),
              binding.store().equals(NO_STORE) ? null : binding.store(),
              binding.kind(),
              binding.retry() == null ? null : binding.retry().toString(),
              0,
              0,
              0,
              false,
              List.of()));
    }
    for (ResourceRegistry.ResourceLoad load : connected.get()) {
      Views.ResourceView bound = resources.get(load.resource());
      if (bound != null || load.waiting() > 0 || load.cutOff()) {
        resources.put(
            load.resource(),
            new Views.ResourceView(
                load.resource(),
                bound == null ? null : bound.store(),
                bound == null ? null : bound.kind(),
                bound == null ? null : bound.retry(),
                load.waiting(),
                load.backlog(),
                load.saturation(),
                load.cutOff(),
                load.instances()));
      }
    }
    resources
        .keySet()
        .removeIf(
            name ->
                !who.covers(
                    Principal.Role.VIEWER,
                    Destination.parse(name).kind() == Destination.Kind.ORIGIN ? name + "/" : name));
    return new Views.Participants(List.copyOf(resources.values()));
  }

  private static long cursor(@Nullable String text, long otherwise) {
    if (text != null && !text.matches("[1-9]\\d{0,17}")) {
      throw RefusedException.invalid("after " + Text.quote(text) + " is not a cursor");
    }
    return text == null ? otherwise : Long.parseLong(text);
  }

  private final class Dump {
    private final List<Views.RecordView> records = new ArrayList<>();
    private long bytes;
    private @Nullable String next;

    boolean visit(List<JournalEntry> entries) {
      if (records.size() >= DUMP_RECORDS || bytes >= DUMP_BYTES) {
        next = Long.toString(records.get(records.size() - 1).began());
        return false;
      }
      Iterator<Views.EventView> summaries = ViewBuilder.history(entries).iterator();
      for (JournalEntry entry : entries) {
        Json data = data(entry.event());
        bytes += data.size();
        records.add(
            new Views.RecordView(
                entry.began(), entry.xid(), entry.sequence(), summaries.next(), data));
      }
      return true;
    }

    private Json data(Event event) {
      try {
        return new Json(mapper.writeValueAsBytes(event));
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
