package dev.icepilot.advisor.prune;

import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.sample.RankEncodedColumn;
import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.schema.Column;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Schema;

/** Estimates from a sample the share of rows that pass a filter, were its columns independent. */
public final class SelectivityEstimator {
  private final RankEncodedSample sample;
  private final Schema schema;
  private final Map<Filter, Double> known = new ConcurrentHashMap<>();

  public SelectivityEstimator(RankEncodedSample sample, Schema schema) {
    this.sample = sample;
    this.schema = schema;
  }

  /** A column that is not sampled is taken to pass every row. */
  public double of(Filter filter) {
    return known.computeIfAbsent(filter, this::estimate);
  }

  private double estimate(Filter filter) {
    double share = 1;
    for (int id : filter.fieldIds()) {
      if (sample.has(id) && sample.size() > 0) {
        share *= (double) passingRows(id, filter.on(id)) / sample.size();
      }
    }
    return share;
  }

  private int passingRows(int fieldId, Filter filter) {
    LiteralOrdinalEncoder encoder =
        new LiteralOrdinalEncoder(Column.of(schema, fieldId), filter.conditions());
    RankEncodedColumn values = sample.column(fieldId);
    int[] first = encoder.firstRanks(values);
    return encoder.passingCodes(filter).stream()
            .map(code -> values.rowsBetween(first[code], first[code + 1] - 1))
            .sum()
        + (filter.passesNull() ? values.nullCount() : 0);
  }
}
