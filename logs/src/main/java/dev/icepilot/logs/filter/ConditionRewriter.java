package dev.icepilot.logs.filter;

import com.google.common.collect.Iterables;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.schema.Column;
import dev.icepilot.logs.constant.CalendarUnit;
import dev.icepilot.logs.constant.DatePatternLanguage;
import dev.icepilot.logs.constant.QueryLiteralBindings;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.constant.SqlConstant.DateTime;
import dev.icepilot.logs.constant.SqlConstant.Text;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;

/**
 * Finds the comparison of a bare column that a query's author could write in place of one that
 * skips nothing. It goes further than any engine does.
 */
final class ConditionRewriter implements ColumnTest.Comparer {
  /** The patterns whose text sorts as the time does, and the unit that each keeps. */
  private static final Pattern SORTABLE = Pattern.compile("uuuu(\\W?MM(\\W?dd(\\W?HH)?)?)?");

  private static final List<CalendarUnit> KEPT =
      List.of(CalendarUnit.YEAR, CalendarUnit.MONTH, CalendarUnit.DAY, CalendarUnit.HOUR);

  private final Column column;
  private final ConstantFolder folder;
  private final QueryLiteralBindings bindings;
  private final CastUnwrapper unwrapper;

  ConditionRewriter(Column column, ConstantFolder folder, QueryLiteralBindings bindings) {
    this.column = column;
    this.folder = folder;
    this.bindings = bindings;
    unwrapper =
        new CastUnwrapper(
            column,
            folder,
            bindings,
            capability ->
                capability == EngineCapability.UTC_DAY_BOUNDARIES
                    ? bindings.reader().supports(capability)
                    : capability != EngineCapability.TEXT_AS_DATE_UNWRAPPING);
  }

  @Override
  public Filter compare(Expr written, Operation operation, SqlConstant constant) {
    Expr subject = CastChain.withoutIdleCasts(written, bindings, folder);
    Filter unwrapped = unwrapper.compare(subject, operation, constant);
    if (!unwrapped.equals(Filter.always())) {
      return unwrapped;
    }
    if (!(subject instanceof Call call)) {
      // The strings are taken to be ISO dates, since the engine could cast them.
      return constant instanceof DateTime day
              && day.date()
              && column.type().typeId() == Type.TypeID.STRING
          ? unwrapper.compare(subject, operation, new Text(day.local().toLocalDate().toString()))
          : Filter.always();
    }
    int at = Iterables.indexOf(call.args(), Expr::isColumn);
    if (at < 0) {
      return Filter.always();
    }
    SqlConstant other =
        folder.fold(at == 0 ? call.args().get(call.args().size() - 1) : call.args().get(0));
    Expr bare = call.args().get(at);
    return switch (call.name() + "/" + call.args().size()) {
      case "+/2" ->
          isExact() ? compare(bare, operation, evaluate("-", constant, other)) : Filter.always();
      case "-/2" ->
          at == 0 && isExact()
              ? compare(bare, operation, evaluate("+", constant, other))
              : Filter.always();
      case "date_trunc/2" ->
          other instanceof Text unit && constant instanceof DateTime time
              ? CalendarUnit.named(unit.value())
                  .map(
                      known ->
                          unwrapper.compareTruncated(known, operation, time.in(bindings.zone())))
                  .orElse(Filter.always())
              : Filter.always();
      case "left/2" -> prefix(operation, constant, other);
      case "substr/3" ->
          folder.fold(call.args().get(1)).asLong().equals(Optional.of(1L))
              ? prefix(operation, constant, other)
              : Filter.always();
      case "cast varchar/1" ->
          column.type().typeId() == Type.TypeID.DATE
              ? formatted("format_datetime", new Text("yyyy-MM-dd"), operation, constant)
              : isExact()
                      && operation == Operation.EQ
                      && constant instanceof Text text
                      && text.value().matches("0|-?[1-9]\\d*")
                      && column.type().typeId() != Type.TypeID.DECIMAL
                  ? unwrapper.compare(bare, operation, constant)
                  : Filter.always();
      case "date_format/2", "format_datetime/2", "format_date/2", "to_char/2" ->
          formatted(call.name(), other, operation, constant);
      default -> Filter.always();
    };
  }

  /** Rounding, and months of unequal length, would move a bound. */
  private boolean isExact() {
    return EnumSet.of(Type.TypeID.INTEGER, Type.TypeID.LONG, Type.TypeID.DECIMAL)
        .contains(column.type().typeId());
  }

  private SqlConstant evaluate(String function, SqlConstant left, SqlConstant right) {
    return folder.fold(Expr.call(function, new Expr.Constant(left), new Expr.Constant(right)));
  }

  private Filter prefix(Operation operation, SqlConstant constant, SqlConstant length) {
    return operation == Operation.EQ
            && constant instanceof Text text
            && length.asLong().equals(Optional.of(text.value().codePoints().count()))
        ? LikePatterns.prefix(column, text.value(), false)
        : Filter.always();
  }

  private Filter formatted(
      String function, SqlConstant pattern, Operation operation, SqlConstant constant) {
    if (!(pattern instanceof Text form && constant instanceof Text text)) {
      return Filter.always();
    }
    DatePatternLanguage language =
        DatePatternLanguage.of(function, form.value(), bindings.dialect());
    String java = language == null ? "" : language.translate(form.value()).orElse("");
    Matcher sortable = SORTABLE.matcher(java);
    if (!sortable.matches()
        || !(evaluate("parse_datetime", text, new Text(java.replace('u', 'y')))
            instanceof DateTime time)) {
      return Filter.always();
    }
    int parts =
        (int) IntStream.rangeClosed(1, 3).filter(group -> sortable.group(group) != null).count();
    return unwrapper.compareTruncated(KEPT.get(parts), operation, time.local());
  }
}
