package dev.icepilot.core.search;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.icepilot.core.cost.Arrangement;
import dev.icepilot.core.layout.OrderKind;
import dev.icepilot.core.layout.Partitioning;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.sample.RankedColumn;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Lists every combination of partitioning, order, file size and row-group size worth ranking. */
final class CandidateGenerator {
  private static final int SORT_COLUMNS = 16;
  private static final int COMBINED_COLUMNS = 6;
  private static final int PARTITIONINGS = 8;

  /** A column with more values leaves nothing for the next one in a linear order to sort. */
  private static final int MAX_LEADING_VALUES = 64;

  /** Fewer sampled rows to a row group or a partition cannot show what it would skip. */
  private static final int MIN_SAMPLE_ROWS = 8;

  /** How far rounding in each partition may raise the number of row groups above a pinned one. */
  private static final double PIN_TOLERANCE = 1.02;

  private final List<Demand.Role> roles;
  private final Schema schema;
  private final RankedSample sample;
  private final long tableRows;
  private final double bytesPerRow;
  private final SearchSettings settings;

  CandidateGenerator(
      Demand demand,
      Schema schema,
      RankedSample sample,
      long tableRows,
      double bytesPerRow,
      SearchSettings settings) {
    this.roles = demand.promising();
    this.schema = schema;
    this.sample = sample;
    this.tableRows = tableRows;
    this.bytesPerRow = bytesPerRow;
    this.settings = settings;
  }

  /**
   * @param fixed the only partitioning allowed, if the table's may not change
   */
  List<Candidate> generate(Optional<Partitioning> fixed) {
    List<Candidate> candidates = new ArrayList<>();
    for (Candidate.Split split :
        fixed.map(given -> List.of(splitBy(given))).orElseGet(this::splits)) {
      List<Sizes> sizes = sizes(split, fixed.isPresent());
      for (Candidate.Shape shape : shapes(split)) {
        sizes.forEach(size -> candidates.add(new Candidate(shape, size)));
      }
    }
    return candidates;
  }

  private List<Candidate.Split> splits() {
    Stream<Candidate.Split> partitioned =
        roles.stream()
            .limit(SORT_COLUMNS)
            .flatMap(
                role ->
                    transforms(role.column()).stream()
                        .flatMap(transform -> split(role.column(), transform).stream()));
    return Stream.concat(
            Stream.of(new Candidate.Split(Partitioning.NONE, List.of(1.0))),
            partitioned.filter(split -> !sizes(split, false).isEmpty()).limit(PARTITIONINGS))
        .toList();
  }

  private Candidate.Split splitBy(Partitioning partitioning) {
    int[] starts =
        Arrangement.of(IntStream.range(0, sample.size()).toArray(), partitioning, sample, schema)
            .starts();
    return new Candidate.Split(
        partitioning,
        IntStream.range(1, starts.length)
            .mapToObj(i -> (double) (starts[i] - starts[i - 1]) / sample.size())
            .toList());
  }

  private static List<String> transforms(Column column) {
    return switch (column.type().typeId()) {
      case DATE -> List.of("day", "month", "year");
      case TIMESTAMP -> List.of("hour", "day", "month", "year");
      case BOOLEAN, INTEGER, LONG, DECIMAL, STRING -> List.of("identity");
      // Engines disagree on, or cannot write, partition values of the other types.
      default -> List.of();
    };
  }

  private Optional<Candidate.Split> split(Column column, String transform) {
    Partitioning partitioning = Partitioning.by(column, transform);
    Function<Value, Object> partitionOf = partitioning.fields().get(0).bind();
    RankedColumn values = sample.column(column.id());
    int limit = Math.min(settings.maxPartitions(), sample.size() / MIN_SAMPLE_ROWS);
    Map<Object, Integer> rows = new LinkedHashMap<>();
    for (int rank = 0; rank < values.distinctCount() && rows.size() <= limit; rank++) {
      rows.merge(partitionOf.apply(values.value(rank)), values.count(rank), Integer::sum);
    }
    // Values seen once hint at many more unseen, each of which would be a partition too.
    boolean longTail =
        !sample.isComplete() && Collections.frequency(rows.values(), 1) > 1 + rows.size() / 20;
    List<Double> shares =
        Stream.concat(rows.values().stream(), Stream.of(values.nullCount()))
            .filter(count -> count > 0)
            .map(count -> (double) count / sample.size())
            .toList();
    return shares.size() < 2 || shares.size() > limit || longTail
        ? Optional.empty()
        : Optional.of(new Candidate.Split(partitioning, shares));
  }

  private List<Candidate.Shape> shapes(Candidate.Split split) {
    List<Demand.Role> free =
        roles.stream()
            .filter(
                role ->
                    split.partitioning().fields().stream()
                        .noneMatch(
                            field -> field.isIdentity() && field.column().equals(role.column())))
            .toList();
    List<Column> combined = free.stream().limit(COMBINED_COLUMNS).map(Demand.Role::column).toList();
    List<Candidate.Shape> shapes = new ArrayList<>();
    shapes.add(new Candidate.Shape(split, OrderKind.NONE, List.of()));
    free.stream()
        .limit(SORT_COLUMNS)
        .forEach(
            role ->
                shapes.add(new Candidate.Shape(split, OrderKind.LINEAR, List.of(role.column()))));
    extendLinear(split, List.of(), 1, combined, shapes);
    for (Set<Column> columns : Sets.powerSet(ImmutableSet.copyOf(combined))) {
      if (columns.size() >= 2) {
        shapes.add(new Candidate.Shape(split, OrderKind.ZORDER, List.copyOf(columns)));
        shapes.add(new Candidate.Shape(split, OrderKind.HILBERT, List.copyOf(columns)));
      }
    }
    return shapes.stream().filter(shape -> settings.executor().builds(shape.kind())).toList();
  }

  private void extendLinear(
      Candidate.Split split,
      List<Column> leading,
      long values,
      List<Column> columns,
      List<Candidate.Shape> shapes) {
    for (Column next : columns) {
      if (leading.contains(next)) {
        continue;
      }
      List<Column> longer = ImmutableList.<Column>builder().addAll(leading).add(next).build();
      if (longer.size() > 1) {
        shapes.add(new Candidate.Shape(split, OrderKind.LINEAR, longer));
      }
      long combinations = values * sample.column(next.id()).distinctCount();
      if (longer.size() < 3 && combinations <= MAX_LEADING_VALUES) {
        extendLinear(split, longer, combinations, columns, shapes);
      }
    }
  }

  /** The sizes that suit a split. Of those that cut the table alike, only the largest is listed. */
  private List<Sizes> sizes(Candidate.Split split, boolean fixed) {
    Map<List<Long>, Sizes> byOutcome = new LinkedHashMap<>();
    for (Sizes group : rowGroupSizes()) {
      for (long fileBytes : new TreeSet<>(settings.fileSizes())) {
        Sizes sizes =
            new Sizes(
                Math.max(fileBytes, group.rowGroupBytes()),
                group.rowGroupBytes(),
                group.rowGroupRows());
        long rowGroups = split.rowGroups(tableRows, sizes);
        double unpartitioned = (double) sizes.rowGroups((double) tableRows);
        // Partitions much smaller than a row group would make small files, whatever was asked for.
        if (fixed
            || rowGroups
                <= unpartitioned * (settings.pinnedRowGroupRows() > 0 ? PIN_TOLERANCE : 2)) {
          byOutcome.put(List.of(rowGroups, split.files(tableRows, sizes)), sizes);
        }
      }
    }
    return List.copyOf(byOutcome.values());
  }

  /** Ascending, each as the sizes of a file with one row group. */
  private List<Sizes> rowGroupSizes() {
    if (settings.pinnedRowGroupRows() > 0) {
      long bytes = Math.max(1, Math.round(settings.pinnedRowGroupRows() * bytesPerRow));
      return List.of(new Sizes(bytes, bytes, settings.pinnedRowGroupRows()));
    }
    long largest = Collections.max(settings.rowGroupSizes());
    double fewestRows =
        sample.isComplete() ? 0 : (double) MIN_SAMPLE_ROWS * tableRows / sample.size();
    return new TreeSet<>(settings.rowGroupSizes())
        .stream()
            .map(bytes -> new Sizes(bytes, bytes, Math.max(1, Math.round(bytes / bytesPerRow))))
            .filter(sizes -> sizes.rowGroupRows() >= fewestRows || sizes.rowGroupBytes() == largest)
            .toList();
  }
}
