package dev.icepilot.logs.parser;

import com.google.common.base.Strings;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlExpression.FunctionCall;
import dev.icepilot.logs.tree.SqlExpression.Interval;
import dev.icepilot.logs.tree.SqlExpression.Literal;
import dev.icepilot.logs.tree.SqlExpression.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import net.sf.jsqlparser.expression.IntervalExpression;

/** Builds intervals from JSqlParser's tree, which misplaces the unit of a computed one. */
final class JSqlIntervals {
  private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "negate");

  private JSqlIntervals() {}

  static SqlExpression of(IntervalExpression interval) {
    Object qualifier =
        interval.getIntervalQualifier() == null
            ? Strings.nullToEmpty(interval.getIntervalType())
            : interval.getIntervalQualifier();
    String unit = qualifier.toString().toLowerCase(Locale.ROOT);
    if (interval.getExpression() == null) {
      String amount = Strings.nullToEmpty(interval.getParameter());
      SqlExpression size = Literal.of(amount);
      return new Interval(
          amount.startsWith("-") ? SqlExpression.operator("negate", size) : size, unit);
    }
    SqlExpression amount = JSqlExpressionBuilder.of(interval.getExpression());
    if (amount instanceof FunctionCall call
        && call.name().equals("interval")
        && call.arguments().size() == 1) {
      return new Interval(call.arguments().get(0), unit);
    }
    return unit.isEmpty() ? withUnitOutside(amount) : new Interval(amount, unit);
  }

  /** In {@code INTERVAL n - 1 DAY}, the tree has the unit on the last operand. */
  private static Interval withUnitOutside(SqlExpression amount) {
    if (amount instanceof Interval whole) {
      return whole;
    }
    if (!(amount instanceof Operator operator) || !ARITHMETIC.contains(operator.name())) {
      throw new SyntaxException(0);
    }
    List<SqlExpression> operands = new ArrayList<>(operator.operands());
    Interval last = withUnitOutside(operands.remove(operands.size() - 1));
    operands.add(last.amount());
    return new Interval(new Operator(operator.name(), operands), last.unit());
  }
}
