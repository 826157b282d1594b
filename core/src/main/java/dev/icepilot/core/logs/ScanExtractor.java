package dev.icepilot.core.logs;

import com.google.common.hash.Hashing;
import dev.icepilot.core.Causes;
import dev.icepilot.core.InputException;
import dev.icepilot.core.message.DeadLetter;
import dev.icepilot.core.workload.Filter;
import dev.icepilot.core.workload.Scan;
import dev.icepilot.core.workload.TableRef;
import dev.icepilot.core.workload.Weighting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.Schema;

/** Turns log entries into scans. One bad entry, or one bad table in a query, costs only itself. */
public final class ScanExtractor {
  /**
   * What was understood of an entry.
   *
   * @param schemas of the scanned tables
   * @param deadLetter why the entry, or a table in it, was not understood
   */
  public record Result(
      List<Scan> scans, Map<TableRef, Schema> schemas, Optional<DeadLetter> deadLetter) {}

  /** Filters are walked recursively wherever they go, so their size is limited once, here. */
  static final int MAX_FILTER_PARTS = 2000;

  private final TableNames names;
  private final TableResolver tables;

  private final Weighting weighting;

  public ScanExtractor(TableNames names, TableResolver tables) {
    this(names, tables, Weighting.COUNT);
  }

  public ScanExtractor(TableNames names, TableResolver tables, Weighting weighting) {
    this.weighting = weighting;
    this.names = names;
    this.tables = tables;
  }

  public Result extract(LogEntry entry) {
    if (entry instanceof LogEntry.Unreadable unreadable) {
      return new Result(List.of(), Map.of(), Optional.of(DeadLetter.of(unreadable)));
    }
    LogEntry.Query query = (LogEntry.Query) entry;
    Set<String> problems = new LinkedHashSet<>();
    List<Scan> scans = new ArrayList<>();
    Map<TableRef, Schema> schemas = new HashMap<>();
    try {
      QueryWalker walker = new QueryWalker(name -> find(name, query.namespace(), problems));
      for (TableRead read : walker.readsOf(StatementParser.parse(query.sql()))) {
        scans.add(scan(query, read, scans.size()));
        schemas.put(read.table().table(), read.table().schema());
      }
    } catch (InputException e) {
      problems.add(Causes.describe(e));
    } catch (StackOverflowError e) {
      problems.add("the SQL is nested too deeply");
    } catch (CatalogAwayException e) {
      throw e;
    } catch (RuntimeException e) {
      problems.add("the SQL could not be analysed: " + Causes.describe(e));
    }
    return new Result(
        scans,
        schemas,
        problems.isEmpty()
            ? Optional.empty()
            : Optional.of(DeadLetter.of(query, String.join("; ", problems))));
  }

  private Optional<TableResolver.Found> find(
      List<String> name, String namespace, Set<String> problems) {
    try {
      return Optional.of(names.qualify(name, namespace))
          .filter(names::isAdvised)
          .map(tables::resolve);
    } catch (InputException e) {
      problems.add(Causes.describe(e));
      return Optional.empty();
    }
  }

  private Scan scan(LogEntry.Query query, TableRead read, int number) {
    // A client may give every run of a query one id. A place in a log is unique by itself.
    long draw =
        Hashing.murmur3_128()
            .newHasher()
            .putUnencodedChars(query.queryId())
            .putUnencodedChars(query.sql())
            .putLong(query.queryId().equals(query.origin()) ? 0 : query.time())
            .putInt(number)
            .hash()
            .asLong();
    return new Scan(
        read.table().table(),
        query.queryId(),
        query.time(),
        bounded(read.filter()),
        read.columns(),
        read.joinColumns(),
        weighting.of(query.durationMillis()),
        draw);
  }

  /**
   * Drops the largest conjuncts, which only widens the filter, until it is small enough to keep.
   */
  private static Filter bounded(Filter filter) {
    if (size(filter) <= MAX_FILTER_PARTS) {
      return filter;
    }
    List<Filter> conjuncts =
        new ArrayList<>(filter instanceof Filter.And and ? and.parts() : List.of());
    conjuncts.sort(Comparator.comparingInt(ScanExtractor::size));
    int total = 0;
    int kept = 0;
    while (kept < conjuncts.size() && (total += size(conjuncts.get(kept))) <= MAX_FILTER_PARTS) {
      kept++;
    }
    return Filter.and(conjuncts.subList(0, kept));
  }

  private static int size(Filter filter) {
    return filter.conditions().stream()
        .mapToInt(condition -> Math.max(1, condition.values().size()))
        .sum();
  }
}
