package dev.icepilot.api.layout;

import dev.icepilot.api.sample.RankEncodedSample;
import dev.icepilot.api.schema.Column;
import java.util.List;
import java.util.Locale;

/** Registers the orders. Layout ids and stored JSON hold their labels. */
public enum OrderKind {
  NONE("Unsorted", new RowOrderFactory.WithoutValues(columns -> new UnsortedOrder())),
  LINEAR("Linear", new DeclaredOrder.Factory()),
  ZORDER("Z-order", new CurveOrder.Factory(ZOrder::new)),
  HILBERT("Hilbert curve", new CurveOrder.Factory(HilbertOrder::new)),
  PREDICATE_BITS("Predicate bits", PredicateBitsOrder::read),
  TREE("Tree, learned from the scans", TreeOrder::read),
  ;

  @SuppressWarnings("ImmutableEnumChecker") // Factories hold no state.
  final RowOrderFactory factory;

  private final String title;

  OrderKind(String title, RowOrderFactory factory) {
    this.title = title;
    this.factory = factory;
  }

  /** Its name in a menu. */
  public String title() {
    return title;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether it is made from the workload's literals, and not only from a list of columns. */
  public boolean isLearned() {
    return !(factory instanceof RowOrderFactory.FromColumns);
  }

  public boolean isCurve() {
    return factory instanceof CurveOrder.Factory;
  }

  /** Whether a plain ORDER BY on its columns, if it has any, gives the same order. */
  public boolean isLexicographic() {
    return this == NONE || this == LINEAR;
  }

  /** Builds an order that is not {@linkplain #isLearned learned}. */
  public RowOrder build(List<Column> columns, RankEncodedSample sample) {
    return ((RowOrderFactory.FromColumns) factory).build(columns, sample);
  }
}
