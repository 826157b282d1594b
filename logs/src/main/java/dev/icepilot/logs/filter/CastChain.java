package dev.icepilot.logs.filter;

import com.google.common.collect.ImmutableSetMultimap;
import dev.icepilot.api.engine.SqlDialect;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.NumberType;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import java.util.List;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Looks through the casts around a column. */
final class CastChain {
  private static final ImmutableSetMultimap<Type.TypeID, String> IDLE =
      ImmutableSetMultimap.<Type.TypeID, String>builder()
          .put(Type.TypeID.BOOLEAN, "cast boolean")
          .put(Type.TypeID.INTEGER, "cast int")
          .put(Type.TypeID.LONG, "cast bigint")
          .putAll(Type.TypeID.FLOAT, "cast real", "cast float")
          .put(Type.TypeID.DOUBLE, "cast double")
          .putAll(Type.TypeID.DATE, "cast date", "date", "to_date")
          .build();
  static final int MICRO_DIGITS = 6;

  private CastChain() {}

  /** Drops the casts to the type that a column already has, as every engine does. */
  static Expr withoutIdleCasts(Expr expr, QueryLiteralBindings bindings, ConstantFolder folder) {
    if (!(expr instanceof Call call) || call.args().isEmpty()) {
      return expr;
    }
    List<Expr> args =
        call.args().stream().map(arg -> withoutIdleCasts(arg, bindings, folder)).toList();
    if (!(args.get(0) instanceof Expr.ColumnRef ref)) {
      return new Call(call.name(), args);
    }
    Type type = ref.field().type();
    boolean spark = bindings.reader().dialect() == SqlDialect.SPARK;
    boolean idle;
    if (type instanceof Types.TimestampType timestamp) {
      // Trino's TIMESTAMP has milliseconds unless it says more, and Spark's has a zone.
      boolean precise =
          args.size() == 2 && folder.fold(args.get(1)).asLong().orElse(0L) >= MICRO_DIGITS;
      idle =
          timestamp.shouldAdjustToUTC()
              ? call.is("cast timestamp_ltz")
                  || (call.is("cast timestamp") && spark)
                  || (call.is("cast timestamptz") && precise)
              : call.is("cast timestamp_ntz") || (call.is("cast timestamp") && !spark && precise);
    } else if (type.typeId() == Type.TypeID.STRING) {
      idle =
          call.is("cast varchar") && (args.size() == 1 || bindings.dialect() == SqlDialect.SPARK);
    } else {
      idle = args.size() == 1 && IDLE.containsEntry(type.typeId(), call.name());
    }
    return idle ? ref : new Call(call.name(), args);
  }

  /**
   * The type of a numeric column under casts that keep its order; null if the expression is not
   * that.
   */
  static @Nullable NumberType numberType(Expr expr, ConstantFolder folder) {
    if (expr instanceof Expr.ColumnRef ref) {
      return switch (ref.field().type().typeId()) {
        case INTEGER -> NumberType.INT;
        case LONG -> NumberType.BIGINT;
        case DECIMAL -> NumberType.DECIMAL;
        case FLOAT -> NumberType.FLOAT;
        case DOUBLE -> NumberType.DOUBLE;
        default -> null;
      };
    }
    if (!(expr instanceof Call cast) || cast.args().isEmpty()) {
      return null;
    }
    NumberType to =
        switch (cast.name()) {
          case "cast bigint" -> NumberType.BIGINT;
          case "cast decimal" -> keepsDigits(cast, folder) ? NumberType.DECIMAL : null;
          case "cast real", "cast float" -> NumberType.FLOAT;
          case "cast double" -> NumberType.DOUBLE;
          default -> null;
        };
    NumberType from = to == null ? null : numberType(cast.args().get(0), folder);
    return from != null && to != null && from.compareTo(to) <= 0 ? to : null;
  }

  private static boolean keepsDigits(Call cast, ConstantFolder folder) {
    if (!(cast.args().get(0) instanceof Expr.ColumnRef ref)) {
      return false;
    }
    Type type = ref.field().type();
    Types.DecimalType from =
        type instanceof Types.DecimalType decimal
            ? decimal
            : Types.DecimalType.of(type.typeId() == Type.TypeID.INTEGER ? 10 : 19, 0);
    long scale = size(cast, 2, folder);
    return scale >= from.scale()
        && size(cast, 1, folder) - scale >= from.precision() - from.scale();
  }

  private static long size(Call cast, int place, ConstantFolder folder) {
    return place < cast.args().size() ? folder.fold(cast.args().get(place)).asLong().orElse(0L) : 0;
  }

  /** Whether an expression has a type of whole numbers. */
  static boolean isWhole(Expr expr, ConstantFolder folder) {
    if (expr instanceof Expr.ColumnRef ref) {
      return ref.field().type().typeId() == Type.TypeID.INTEGER
          || ref.field().type().typeId() == Type.TypeID.LONG;
    }
    if (!(expr instanceof Call call)) {
      return folder.fold(expr) instanceof SqlConstant.Numeric number && number.isInteger();
    }
    return switch (call.name()) {
      case "cast int", "cast bigint" -> true;
      case "cast decimal" -> size(call, 2, folder) == 0;
      case "+", "-", "*", "negate", "abs", "coalesce" ->
          call.args().stream().allMatch(arg -> isWhole(arg, folder));
      default -> false;
    };
  }
}
