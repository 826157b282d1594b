package dev.icepilot.logs.plan;

import com.google.common.collect.Iterables;
import dev.icepilot.logs.constant.SqlConstant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A union casts the column of each branch to a type that they share. That changes what a comparison
 * means: as strings, 10 is less than 2.
 */
public final class UnionCoercion {
  /**
   * Wraps a column that may have been cast, but compares as before with a value of its own type.
   */
  public static final String RETYPED = "$retyped";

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

  /** The families that a union may mix with each one, and leave its comparisons usable. */
  private static final Map<Family, Set<Family>> COMPATIBLE =
      Map.of(
          Family.STRING, Set.of(Family.STRING, Family.UNKNOWN),
          Family.FLOATING, Set.of(Family.FLOATING, Family.EXACT),
          Family.TIMESTAMP, Set.of(Family.TIMESTAMP, Family.DATE),
          Family.ZONED, Set.of(Family.ZONED, Family.TIMESTAMP, Family.DATE),
          Family.EXACT, Set.of(Family.EXACT, Family.UNKNOWN));

  private UnionCoercion() {}

  static Set<Family> of(List<Expr> branches) {
    Set<Family> families = new HashSet<>();
    branches.forEach(branch -> families.addAll(of(branch)));
    return families;
  }

  /** Returns the expression that a condition on the union's column applies to in one branch. */
  static Expr inBranch(Expr.UnionColumn merged, int branch) {
    Expr expr = merged.branches.get(branch);
    Set<Family> own = of(expr);
    if (own.containsAll(merged.families) || expr.columns().isEmpty()) {
      return expr;
    }
    Family family = own.size() == 1 ? Iterables.getOnlyElement(own) : Family.OTHER;
    if (family != Family.DATE
        && !COMPATIBLE.getOrDefault(family, Set.of()).containsAll(merged.families)) {
      return expr.opaque();
    }
    return family == Family.DATE || family == Family.EXACT ? Expr.call(RETYPED, expr) : expr;
  }

  public static boolean isRetyped(Expr expr) {
    return expr instanceof Expr.Call call && call.is(RETYPED);
  }

  private static Set<Family> of(Expr expr) {
    if (expr instanceof Expr.UnionColumn merged) {
      return merged.families;
    }
    if (expr instanceof Expr.ColumnRef ref) {
      return Set.of(of(ref.field().type()));
    }
    if (expr instanceof Expr.Constant known && known.value() == SqlConstant.Absent.NULL) {
      return Set.of();
    }
    return Set.of(
        switch (expr instanceof Expr.Call call ? call.name() : "") {
          case "cast int", "cast bigint", "cast decimal" -> Family.EXACT;
          case "cast double" -> Family.FLOATING;
          case "cast varchar" -> Family.STRING;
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
