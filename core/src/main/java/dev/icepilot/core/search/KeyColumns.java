package dev.icepilot.core.search;

import com.google.common.collect.Maps;
import dev.icepilot.core.cost.ScanSet;
import dev.icepilot.core.sample.RankedSample;
import dev.icepilot.core.value.Column;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/** Picks the columns worth laying out by: by frequency and selectivity, or by what they follow. */
final class KeyColumns {
  /** An unfiltered column stands in for one of whose range it leaves less than this. */
  private static final double STAND_IN_SPREAD = 0.5;

  private static final int STAND_INS = 2;

  private KeyColumns() {}

  /** The scans, with slots for pinned columns and for the best unfiltered stand-ins. */
  static ScanSet withUnfiltered(
      ScanSet scans, RankedSample sample, Locality locality, SearchSettings settings) {
    List<Demand.Role> roles = new Demand(scans, sample).roles();
    Set<Column> filtered = roles.stream().map(Demand.Role::column).collect(Collectors.toSet());
    Map<Column, Double> worth =
        Maps.toMap(
            Column.allOf(scans.schema()).stream()
                .filter(
                    column ->
                        sample.has(column.id())
                            && !filtered.contains(column)
                            && settings.constraints().allows(column))
                .toList(),
            column -> inherited(column, roles, locality));
    Stream<Column> standIns =
        worth.entrySet().stream()
            .filter(entry -> entry.getValue() > 0)
            .sorted(Map.Entry.<Column, Double>comparingByValue().reversed())
            .limit(STAND_INS)
            .map(Map.Entry::getKey);
    return scans.with(
        Stream.concat(standIns, settings.constraints().pinnedColumns(scans.schema()).stream())
            .toList());
  }

  /** Pinned columns first, and then the most promising. */
  static List<Demand.Role> of(
      Demand demand, Locality locality, Schema schema, SearchSettings settings) {
    List<Column> pinned = settings.constraints().pinnedColumns(schema);
    List<Demand.Role> wanted =
        demand.roles().stream()
            .filter(
                role ->
                    role.frequency() > 0
                        && role.frequency() >= settings.pruning().minFrequency()
                        && (role.selectivity() <= settings.pruning().maxSelectivity()
                            || !role.hasPlainFilters()))
            .toList();
    Map<Demand.Role, Double> worth =
        Maps.toMap(
            demand.roles(),
            role ->
                pinned.contains(role.column())
                    ? Double.MAX_VALUE
                    : wanted.contains(role)
                        ? role.benefit()
                        : inherited(role.column(), wanted, locality) / 2);
    return worth.entrySet().stream()
        .filter(
            entry ->
                entry.getValue() > 0
                    && settings.constraints().allows(entry.getKey().column())
                    && (entry.getKey().distinct() > 1 || pinned.contains(entry.getKey().column())))
        .sorted(Map.Entry.<Demand.Role, Double>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static double inherited(Column column, List<Demand.Role> roles, Locality locality) {
    return roles.stream()
        .mapToDouble(
            role -> {
              double spread = locality.spread(role.column(), column);
              return spread < STAND_IN_SPREAD ? role.benefit() * (1 - spread) : 0;
            })
        .sum();
  }
}
