package dev.icepilot.advisor.cost;

import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * What a {@link ScanTimeModel} knows of a scan. All are shares or ratios, so that what is learned
 * on small tables holds on large ones. Model files store the labels.
 */
@SuppressWarnings("ImmutableEnumChecker") // Formulas hold no state.
public enum ScanTimeFeature {
  PLANNING_SHARE(work -> work.planningCost() / work.cost()),
  REQUEST_SHARE(work -> work.requestCost() / work.cost()),
  COLUMN_SHARE(work -> work.columnBytes() / work.cost()),
  TEXT_SHARE(work -> work.textBytes() / work.cost()),
  ROWS_PER_BYTE(work -> work.rows() / work.cost()),
  VALUES_PER_BYTE(work -> work.rows() * work.scan().columns().size() / work.cost()),
  PASSING_ROWS_PER_BYTE(work -> work.passingRows() / work.cost()),
  PASSING_VALUES_PER_BYTE(work -> work.passingRows() * work.scan().columns().size() / work.cost()),
  TASKS_PER_MEGABYTE(work -> 1e6 * work.tasks() / work.cost()),
  COLUMNS(work -> work.scan().columns().size()),
  FILTERED_COLUMNS(work -> work.scan().filter().fieldIds().size());

  private final ToDoubleFunction<ScanWork> formula;

  ScanTimeFeature(ToDoubleFunction<ScanWork> formula) {
    this.formula = formula;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public double of(ScanWork work) {
    return formula.applyAsDouble(work);
  }
}
