package dev.icepilot.logs.sql;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.icepilot.logs.constant.CalendarUnit;
import dev.icepilot.logs.constant.SqlConstant;
import dev.icepilot.logs.plan.Expr;
import dev.icepilot.logs.plan.Expr.Call;
import dev.icepilot.logs.tree.SqlExpression;
import dev.icepilot.logs.tree.SqlExpression.Aggregate;
import dev.icepilot.logs.tree.SqlExpression.Cast;
import dev.icepilot.logs.tree.SqlExpression.FunctionCall;
import dev.icepilot.logs.tree.SqlExpression.Interval;
import dev.icepilot.logs.tree.SqlExpression.Literal;
import dev.icepilot.logs.tree.SqlExpression.Name;
import dev.icepilot.logs.tree.SqlExpression.Operator;
import dev.icepilot.logs.tree.SqlExpression.Subquery;
import dev.icepilot.logs.tree.SqlExpression.Window;
import dev.icepilot.logs.tree.SqlRelation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves the names in expressions of the syntax tree, and gives each operation one spelling. */
public final class ExprTranslator {
  private static final Pattern AGGREGATES =
      Pattern.compile(
          "any_value|approx_\\w+|arbitrary|(try_)?avg|(bit|bitwise|bool|logical)_(and|or|xor)|checksum|collect_\\w+|corr|count(_?if)?|covar_\\w+|every|first|geometric_mean|(numeric_)?histogram|hll\\w*|kurtosis|last|listagg|(max|min)(_by)?|mean|median|mode|percentile\\w*|regr_\\w+|skewness|stddev\\w*|(try_)?sum|var(_\\w+|iance)|\\w+_agg");

  /** Their arguments may name a unit of time without quotes. */
  private static final Pattern WITH_UNIT =
      Pattern.compile("(date|time|datetime|timestamp)_?(add|diff|trunc|part)|last_day");

  /** A quoted name must not pass for one of the operators. */
  private static final Pattern PLAIN_NAME = Pattern.compile("(?!(and|or|not|in|like|negate)$)\\w+");

  private static final Map<String, String> SYNONYMS =
      Map.ofEntries(
          Map.entry("$like", "like"),
          Map.entry("$not", Call.NOT),
          Map.entry("startswith", "starts_with"),
          Map.entry("substring", "substr"),
          Map.entry("timestamp_trunc", "date_trunc"),
          Map.entry("datetime_trunc", "date_trunc"),
          Map.entry("date_part", "extract"),
          Map.entry("datepart", "extract"),
          Map.entry("isnull", "is null"),
          Map.entry("isnotnull", "is not null"));

  /** Keywords in some grammars, and names in others. */
  private static final Set<String> CLOCKS =
      Set.of("current_date", "current_timestamp", "localtimestamp");

  private final Function<List<String>, Expr> names;
  private final IntFunction<Expr> literals;
  private final Consumer<SqlRelation> subqueries;
  private final Consumer<List<Expr>> windows;

  /**
   * @param subqueries receives each subquery
   * @param windows receives the PARTITION BY keys of each window function
   */
  public ExprTranslator(
      Function<List<String>, Expr> names,
      IntFunction<Expr> literals,
      Consumer<SqlRelation> subqueries,
      Consumer<List<Expr>> windows) {
    this.names = names;
    this.literals = literals;
    this.subqueries = subqueries;
    this.windows = windows;
  }

  public Expr of(SqlExpression expression) {
    if (expression instanceof Name name) {
      Expr found = name.path().isEmpty() ? Call.UNKNOWN : names.apply(name.path());
      return found.columns().isEmpty() && CLOCKS.contains(word(name))
          ? Expr.call(word(name))
          : found;
    }
    if (expression instanceof Literal literal) {
      return literals.apply(literal.number());
    }
    if (expression instanceof SqlExpression.Constant constant) {
      return new Expr.Constant(constant.value());
    }
    if (expression instanceof Operator operator) {
      return operator(operator.name(), all(operator.operands()));
    }
    if (expression instanceof FunctionCall call) {
      return function(call);
    }
    if (expression instanceof Cast cast) {
      return cast(cast);
    }
    if (expression instanceof Interval interval) {
      return Expr.call(Call.INTERVAL + interval.unit(), of(interval.amount()));
    }
    if (expression instanceof Subquery subquery) {
      subqueries.accept(subquery.query());
      return Call.SUBQUERY_RESULT;
    }
    if (expression instanceof Window window) {
      windows.accept(all(window.partitionBy()));
      return new Call(Call.AGGREGATE, all(window.operands()));
    }
    return new Call(Call.AGGREGATE, all(((Aggregate) expression).operands()));
  }

  private static Expr operator(String name, List<Expr> operands) {
    return switch (name) {
      case "between" -> {
        Expr value = operands.get(0).bounded();
        yield Expr.call(
            Call.AND,
            Expr.call(">=", value, operands.get(1)),
            Expr.call("<=", value, operands.get(2)));
      }
      case "in" -> in(operands.get(0), operands.subList(1, operands.size()));
      case "||" -> new Call("concat", operands);
      default -> new Call(name, operands);
    };
  }

  /** Separates the list's columns from its literals, so that NOT IN keeps the literals. */
  private static Expr in(Expr value, List<Expr> items) {
    Map<Boolean, List<Expr>> constant =
        items.stream().collect(Collectors.partitioningBy(item -> item.columns().isEmpty()));
    Expr subject = value.bounded();
    List<Expr> lists =
        constant.values().stream()
            .filter(list -> !list.isEmpty())
            .map(list -> Stream.concat(Stream.of(subject), list.stream()).toList())
            .<Expr>map(args -> new Call("in", args))
            .toList();
    return lists.size() == 1 ? lists.get(0) : new Call(Call.OR, lists);
  }

  /** A failed TRY_CAST is null, which no test but IS NULL passes, and that is not unwrapped. */
  private Expr cast(Cast cast) {
    String type = cast.type();
    // A literal keeps all its digits, and its zone.
    if (cast.literal() && type.matches("timestamp|decimal|numeric|bignumeric")) {
      type = type.equals("timestamp") ? Call.TIMESTAMP_LITERAL : Call.DECIMAL_LITERAL;
    }
    List<Expr> args = Lists.newArrayList(of(cast.value()));
    args.addAll(all(cast.sizes()));
    return new Call(Call.CAST + type, args);
  }

  private Expr function(FunctionCall call) {
    List<Expr> args = new ArrayList<>(all(call.arguments()));
    if (AGGREGATES.matcher(call.name()).matches()) {
      return new Call(Call.AGGREGATE, args);
    }
    if (WITH_UNIT.matcher(call.name()).matches()) {
      for (int i = 0; i < args.size(); i++) {
        String unit = unit(call.arguments().get(i));
        // A table may have a column called "day", and Trino would mean that.
        if (!unit.isEmpty()
            && (args.get(i).columns().isEmpty() || (i == 0 && takesUnitFirst(call)))) {
          args.set(i, new Expr.Constant(new SqlConstant.Text(unit)));
        }
      }
    }
    String name =
        args.isEmpty() && (SYNONYMS.containsKey(call.name()) || call.name().equals("starts_with"))
            ? "function"
            : SYNONYMS.getOrDefault(
                call.name(), PLAIN_NAME.matcher(call.name()).matches() ? call.name() : "function");
    // With a keyword for its unit, this is Spark's function, which gives a timestamp.
    if (name.matches("date_?add")
        && args.size() == 3
        && !(call.arguments().get(0) instanceof Literal)) {
      return new Call("timestampadd", args);
    }
    // BigQuery has the unit second, and then perhaps a zone.
    if (name.equals("date_trunc")
        && args.size() > 1
        && args.get(1)
            .equals(new Expr.Constant(new SqlConstant.Text(unit(call.arguments().get(1)))))) {
      return args.size() == 2
          ? Expr.call(name, args.get(1), args.get(0))
          : Expr.call(
              "with_timezone",
              Expr.call(name, args.get(1), Expr.call("datetime", args.get(0), args.get(2))),
              args.get(2));
    }
    if (name.equals("extract")
        && args.size() == 2
        && args.get(0) instanceof Expr.Constant field
        && field.value() instanceof SqlConstant.Text text
        && text.value().matches("(?i)year|quarter|month|day|hour|minute|date")) {
      return Expr.call(text.value().toLowerCase(Locale.ROOT), args.get(1));
    }
    return new Call(name, args);
  }

  /** The unit of time that an argument names without quotes, or else nothing. */
  private static String unit(SqlExpression argument) {
    if (argument instanceof FunctionCall week
        && week.name().equals("week")
        && Iterables.getFirst(week.arguments(), null) instanceof Name start
        && word(start).equals("monday")) {
      return "isoweek";
    }
    return argument instanceof Name name
            && CalendarUnit.named(word(name).replace("epoch_", "")).isPresent()
        ? word(name)
        : "";
  }

  private static boolean takesUnitFirst(FunctionCall call) {
    List<SqlExpression> arguments = call.arguments();
    return (arguments.size() == 3 && call.name().endsWith("add"))
        || ((arguments.size() == 3 || call.name().matches(".*(trunc|part)"))
            && arguments.stream().skip(1).allMatch(other -> unit(other).isEmpty()));
  }

  private static String word(Name name) {
    return name.path().size() == 1 ? name.path().get(0).toLowerCase(Locale.ROOT) : "";
  }

  private List<Expr> all(List<SqlExpression> expressions) {
    return expressions.stream().map(this::of).toList();
  }
}
