package dev.icepilot.logs.filter;

import com.google.common.base.Ascii;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.plan.UnionCoercion;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Writes a condition for a person to recognise, with a question mark for each literal. */
final class ExprFormatter {
  private static final int MAX_LENGTH = 200;
  private static final Pattern INFIX =
      Pattern.compile("[^\\w?$]+|(not )?[ir]?like|is distinct from|div");

  /** Whether to spell out the functions of literals too. */
  private final boolean constants;

  private ExprFormatter(boolean constants) {
    this.constants = constants;
  }

  static String of(Expr expr) {
    return Ascii.truncate(new ExprFormatter(false).text(expr), MAX_LENGTH, "...");
  }

  static String withConstants(Expr expr) {
    return Ascii.truncate(new ExprFormatter(true).text(expr), MAX_LENGTH, "...");
  }

  private String text(Expr expr) {
    if (expr instanceof Expr.ColumnRef ref) {
      return ref.table().schema().findColumnName(ref.field().fieldId());
    }
    if (!(expr instanceof Call call)) {
      return expr.isColumn() ? "..." : "?";
    }
    if (call.is(Call.SUBQUERY)) {
      return "(SELECT ...)";
    }
    if ((call.isOpaque() && call.args().size() != 1) || call.equals(Call.UNKNOWN_COLUMN)) {
      return "...";
    }
    if (!constants && call.columns().isEmpty() && !call.has(Call.SUBQUERY)) {
      return "?";
    }
    List<String> args =
        call.args().stream().limit(MAX_LENGTH).map(arg -> operand(arg, call)).toList();
    String name = call.name();
    String keyword = name.toUpperCase(Locale.ROOT);
    if (name.startsWith(Call.CAST)) {
      return "CAST("
          + args.get(0)
          + " AS "
          + name.substring(Call.CAST.length()).replace(" literal", "")
          + ")";
    }
    if (name.startsWith(Call.INTERVAL)) {
      return ("INTERVAL " + args.get(0) + " " + keyword.substring(Call.INTERVAL.length())).strip();
    }
    if (call.isJunction() || (INFIX.matcher(name).matches() && args.size() > 1)) {
      return call.is("=")
              && call.args().get(1) instanceof Expr.Constant known
              && known.value() instanceof SqlConstant.Bool truth
          ? (truth.value() ? "" : "NOT ") + args.get(0)
          : String.join(" " + keyword + " ", call.isJunction() ? args : args.subList(0, 2));
    }
    return switch (name) {
      case "in", "not in" -> args.get(0) + " " + keyword + " (...)";
      case "is null", "is not null" -> args.get(0) + " " + keyword;
      case Call.IMPLIED, Call.OPAQUE, UnionCoercion.RETYPED -> args.get(0);
      case Call.AGGREGATE -> "aggregate(" + args.get(0) + ")";
      default -> name + "(" + String.join(", ", args) + ")";
    };
  }

  private String operand(Expr arg, Call outer) {
    String text = text(arg);
    boolean bracketed =
        arg instanceof Call inner
            && !text.equals("?")
            && (inner.isJunction()
                || (inner.name().matches("[-+]") && outer.name().matches("[-*/%]")));
    return bracketed ? "(" + text + ")" : text;
  }
}
