package dev.icepilot.core.reads;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A union casts the column of each branch to a type that they share. That changes what a comparison
 * means: as strings, 10 is less than 2.
 */
final class UnionTypes {
  /**
   * Wraps a column that may have been cast, but compares as before with a value of its own type.
   */
  static final String RETYPED = "$retyped";

  /** Types within which a cast changes no comparison. */
  enum Family {
    EXACT,
    FLOATING,
    STRING,
    DATE,
    TIMESTAMP,
    ZONED,
    OTHER,
    UNKNOWN
  }

  private UnionTypes() {}

  static Set<Family> of(List<Term> branches) {
    Set<Family> families = new HashSet<>();
    branches.forEach(branch -> families.addAll(of(branch)));
    return families;
  }

  /** What a condition on the union's column is a condition on, in one branch. */
  static Term inBranch(Term.Merged merged, int branch) {
    Term term = merged.branches.get(branch);
    Set<Family> own = of(term);
    if (own.containsAll(merged.families) || term.columns().isEmpty()) {
      return term;
    }
    Predicate<Set<Family>> within = allowed -> allowed.containsAll(merged.families);
    return switch (own.size() == 1 ? own.iterator().next() : Family.OTHER) {
      case STRING -> within.test(Set.of(Family.STRING, Family.UNKNOWN)) ? term : term.opaque();
      case FLOATING -> within.test(Set.of(Family.FLOATING, Family.EXACT)) ? term : term.opaque();
      case TIMESTAMP -> within.test(Set.of(Family.TIMESTAMP, Family.DATE)) ? term : term.opaque();
      case ZONED ->
          within.test(Set.of(Family.ZONED, Family.TIMESTAMP, Family.DATE)) ? term : term.opaque();
      case EXACT ->
          within.test(Set.of(Family.EXACT, Family.UNKNOWN))
              ? Term.call(RETYPED, term)
              : term.opaque();
      case DATE -> Term.call(RETYPED, term);
      default -> term.opaque();
    };
  }

  static boolean isRetyped(Term term) {
    return term instanceof Term.Call call && call.is(RETYPED);
  }

  private static Set<Family> of(Term term) {
    if (term instanceof Term.Merged merged) {
      return merged.families;
    }
    if (term instanceof Term.Ref ref) {
      return Set.of(of(ref.field().type()));
    }
    if (term instanceof Term.Known known && known.value() == Constant.Absent.NULL) {
      return Set.of();
    }
    return Set.of(
        switch (term instanceof Term.Call call ? call.name() : "") {
          case "cast int", "cast integer", "cast bigint", "cast long", "cast decimal" ->
              Family.EXACT;
          case "cast double" -> Family.FLOATING;
          case "cast varchar", "cast string" -> Family.STRING;
          case "cast date", "date", "to_date" -> Family.DATE;
          case "cast timestamp" -> Family.TIMESTAMP;
          default -> Family.UNKNOWN;
        });
  }

  private static Family of(Type type) {
    return switch (type.typeId()) {
      case INTEGER, LONG, DECIMAL -> Family.EXACT;
      case FLOAT, DOUBLE -> Family.FLOATING;
      case STRING -> Family.STRING;
      case DATE -> Family.DATE;
      case TIMESTAMP ->
          ((Types.TimestampType) type).shouldAdjustToUTC() ? Family.ZONED : Family.TIMESTAMP;
      default -> Family.OTHER;
    };
  }
}
