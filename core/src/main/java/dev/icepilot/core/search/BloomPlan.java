package dev.icepilot.core.search;

import com.google.common.math.LongMath;
import com.google.common.primitives.Longs;
import dev.icepilot.core.cost.Scale;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.cost.TableFacts;
import dev.icepilot.core.layout.Sizes;
import dev.icepilot.core.layout.Skipping;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import dev.icepilot.core.workload.Filter;
import dev.icepilot.core.workload.Scan;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Type;

/**
 * Which columns could use a Bloom filter at a row-group size, and what is then left for an order to
 * do.
 */
final class BloomPlan {
  /** A filter has to save this share of the cost. */
  static final double MIN_SAVING = 0.03;

  /** About 3% false positives at worst, since sizes are rounded up to a power of two. */
  private static final int BITS_PER_VALUE = 8;

  private static final long MIN_BYTES = 32;
  private static final long MAX_BYTES = 16 << 20;

  /**
   * Iceberg finds a filter's column by its name in Parquet, which differs where that is not plain.
   */
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");

  private static final Set<Type.TypeID> TYPES =
      EnumSet.of(
          Type.TypeID.INTEGER,
          Type.TypeID.LONG,
          Type.TypeID.TIMESTAMP,
          Type.TypeID.STRING,
          Type.TypeID.UUID,
          Type.TypeID.BINARY);

  private final ScanSet scans;
  private final TableFacts facts;
  private final SearchSettings settings;
  private final List<Lookups> lookups;
  private final Map<Long, Skipping> plans = new HashMap<>();

  BloomPlan(ScanSet scans, RankedSample sample, TableFacts facts, SearchSettings settings) {
    this.scans = scans;
    this.facts = facts;
    this.settings = settings;
    lookups =
        scans.scales().stream().map(scale -> new Lookups(scale, sample, facts.rows())).toList();
  }

  static boolean fits(Column column) {
    return TYPES.contains(column.type().typeId())
        && column.path().stream().allMatch(PLAIN_NAME.asMatchPredicate());
  }

  Lookups lookups(int slot) {
    return lookups.get(slot);
  }

  /** Every filter that promises to pay, the best first, as far as the cap on storage allows. */
  Skipping at(Sizes sizes) {
    return plans.computeIfAbsent(sizes.rowGroupRows(), rows -> plan(Math.min(rows, facts.rows())));
  }

  /** No new filter; the table's own still get a size that suits the row groups. */
  Skipping ownOnly(Sizes sizes) {
    boolean own = facts.columns().values().stream().anyMatch(column -> column.ownBloomBytes() > 0);
    return new Skipping(
        List.of(),
        own && settings.allows(Family.BLOOM)
            ? bytesFor((double) Math.min(sizes.rowGroupRows(), facts.rows()))
            : 0,
        List.of());
  }

  /** The size of a column's filter under a layout, or 0. */
  long bytes(Column column, Skipping skipping) {
    return skipping.bloomBytes(column.id(), facts.column(column.id()).ownBloomBytes());
  }

  /** The scans, each weighted by the part of it that the filters leave. */
  ScanSet remaining(Sizes sizes) {
    Skipping skipping = at(sizes);
    return scans.only(
        scans.scans().stream()
            .map(
                scan ->
                    scan.withWeight(
                        scan.weight()
                            * skipping.blooms().stream()
                                .mapToDouble(
                                    column ->
                                        kept(
                                            scan,
                                            scans.slot(column.id()),
                                            (double) sizes.rowGroupRows(),
                                            skipping.bloomBytes()))
                                .reduce(1, (left, right) -> left * right)))
            .toList());
  }

  private Skipping plan(long rows) {
    Map<Column, Double> savings = new LinkedHashMap<>();
    long bytes = bytesFor((double) rows);
    for (int slot = 0; slot < lookups.size() && settings.allows(Family.BLOOM); slot++) {
      Scale scale = scans.scales().get(slot);
      Column column = scale.column();
      if (scale.lookups().findAny().isPresent()
          && fits(column)
          && settings.constraints().allows(column)
          && facts.column(column.id()).ownBloomBytes() == 0
          && lookups.get(slot).falsePositives((double) rows, 1, 0) > 0) {
        int at = slot;
        savings.put(
            column,
            IntStream.range(0, scans.scans().size())
                .mapToDouble(
                    i ->
                        scans.share(i) * (1 - kept(scans.scans().get(i), at, (double) rows, bytes)))
                .sum());
      }
    }
    long affordable =
        (long) (settings.constraints().maxBloomShare() * rows * facts.bytesPerRow() / bytes)
            - facts.columns().values().stream()
                .filter(column -> column.ownBloomBytes() > 0)
                .count();
    List<Column> columns =
        savings.entrySet().stream()
            .filter(entry -> entry.getValue() >= MIN_SAVING / 10)
            .sorted(Map.Entry.<Column, Double>comparingByValue().reversed())
            .limit(Math.max(0, affordable))
            .map(Map.Entry::getKey)
            .toList();
    return columns.isEmpty()
        ? ownOnly(new Sizes(1, 1, Math.max(1, rows)))
        : new Skipping(columns, bytes, List.of());
  }

  private double kept(Scan scan, int slot, double rows, long bytes) {
    Scale scale = scans.scales().get(slot);
    Filter filter = scan.filter().withinPartitions().on(scale.column().id());
    return Demand.lookups(filter) == 0
        ? 1
        : Math.max(
            Estimator.FLOOR, lookups.get(slot).kept(scale.passingCodes(filter), rows, bytes));
  }

  static long bytesFor(double values) {
    return Longs.constrainToRange(
        LongMath.ceilingPowerOfTwo(Math.max(1, Math.round(values * BITS_PER_VALUE / Byte.SIZE))),
        MIN_BYTES,
        MAX_BYTES);
  }
}
