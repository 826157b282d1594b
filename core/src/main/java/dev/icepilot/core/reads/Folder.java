package dev.icepilot.core.reads;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToIntFunction;

/** Evaluates terms over literals, where Trino and Spark would agree on the value. */
final class Folder {
  static final String CAST = "cast ";
  private static final Constant UNKNOWN = Constant.Absent.UNKNOWN;

  private final Bindings bindings;
  private final DateFunctions dates;

  Folder(Bindings bindings) {
    this.bindings = bindings;
    dates = new DateFunctions(bindings);
  }

  /** How often the query's own time has been asked for. */
  int clockReadings() {
    return dates.clockReadings();
  }

  Constant fold(Term term) {
    if (term instanceof Term.Slot slot) {
      return bindings.literals().get(slot.number());
    }
    if (!(term instanceof Term.Call call)) {
      return term instanceof Term.Known known ? known.value() : UNKNOWN;
    }
    List<Constant> args = new ArrayList<>(call.args().size());
    call.args().forEach(arg -> args.add(fold(arg)));
    if (args.contains(UNKNOWN) || args.contains(Constant.Absent.NULL)) {
      return call.name().startsWith(CAST) && args.get(0) == Constant.Absent.NULL
          ? args.get(0)
          : UNKNOWN;
    }
    try {
      return call.name().startsWith(CAST)
          ? cast(call.name().substring(CAST.length()), args)
          : apply(call.name(), args);
    } catch (ArithmeticException | DateTimeException e) {
      return UNKNOWN;
    }
  }

  private Constant apply(String name, List<Constant> args) {
    if (args.size() == 2
        && args.get(0) instanceof Constant.Numeric left
        && args.get(1) instanceof Constant.Numeric right) {
      return arithmetic(name, left, right);
    }
    if (name.equals("negate") && args.get(0) instanceof Constant.Numeric number) {
      return new Constant.Numeric(number.value().negate(), number.floating());
    }
    if (Set.of("concat", "lower", "upper").contains(name)
        && args.stream().allMatch(Constant.Text.class::isInstance)) {
      String text = args.stream().map(arg -> ((Constant.Text) arg).value()).collect(joining());
      // Engines fold the case of other letters differently.
      return name.equals("concat")
          ? new Constant.Text(text)
          : CharMatcher.ascii().matchesAllOf(text)
              ? new Constant.Text(
                  name.equals("lower") ? Ascii.toLowerCase(text) : Ascii.toUpperCase(text))
              : UNKNOWN;
    }
    return dates.apply(name, args).orElse(UNKNOWN);
  }

  private static Constant arithmetic(String name, Constant.Numeric left, Constant.Numeric right) {
    BigDecimal x = left.value();
    BigDecimal y = right.value();
    if (left.floating() || right.floating()) {
      return Constant.floating(
          switch (name) {
            case "+" -> x.doubleValue() + y.doubleValue();
            case "-" -> x.doubleValue() - y.doubleValue();
            case "*" -> x.doubleValue() * y.doubleValue();
            case "/" -> x.doubleValue() / y.doubleValue();
            default -> Double.NaN;
          });
    }
    BigDecimal exact =
        switch (name) {
          case "+" -> x.add(y);
          case "-" -> x.subtract(y);
          case "*" -> x.multiply(y);
          // Trino rounds a quotient to the scale of its operands, and Spark does not.
          case "/" -> x.divide(y, Math.max(x.scale(), y.scale()), RoundingMode.UNNECESSARY);
          default -> null;
        };
    // Spark lets integers wrap around.
    ToIntFunction<BigDecimal> words = number -> number.toBigInteger().bitLength() / Integer.SIZE;
    return exact == null
            || exact.precision() > 38
            || (exact.scale() == 0
                && words.applyAsInt(exact) > Math.max(words.applyAsInt(x), words.applyAsInt(y)))
        ? UNKNOWN
        : new Constant.Numeric(exact, false);
  }

  /** The arguments are the value, then the type's length, or its precision and scale. */
  private Constant cast(String type, List<Constant> args) {
    Constant value = args.get(0);
    Constant number =
        value instanceof Constant.Text text && !type.startsWith("date") && !type.startsWith("time")
            ? Constant.number(text.value())
            : value;
    return switch (type) {
      // Trino rounds a fraction, and Spark cuts it.
      case "tinyint", "smallint", "int", "integer", "bigint", "long" ->
          value
              .whole()
              .<Constant>map(whole -> new Constant.Numeric(BigDecimal.valueOf(whole), false))
              .orElse(UNKNOWN);
      case "decimal literal" -> number;
      case "decimal", "numeric" ->
          number instanceof Constant.Numeric exact
              ? new Constant.Numeric(
                  exact
                      .value()
                      .setScale(
                          (int) Math.min(38, args.size() > 2 ? args.get(2).whole().orElse(0L) : 0),
                          RoundingMode.HALF_UP),
                  false)
              : UNKNOWN;
      case "double" ->
          number instanceof Constant.Numeric exact
              ? Constant.floating(exact.value().doubleValue())
              : UNKNOWN;
      case "real", "float" ->
          number instanceof Constant.Numeric exact
              ? Constant.floating(exact.value().floatValue())
              : UNKNOWN;
      case "varchar", "string", "uuid", "time" ->
          text(value)
              .filter(
                  text ->
                      !type.equals("varchar")
                          || args.size() == 1
                          || text.length() <= args.get(1).whole().orElse(0L))
              .<Constant>map(Constant.Text::new)
              .orElse(UNKNOWN);
      case "boolean" ->
          value instanceof Constant.Text text && text.value().matches("true|false")
              ? new Constant.Truth(text.value().equals("true"))
              : UNKNOWN;
      default -> dates.cast(type, args).orElse(UNKNOWN);
    };
  }

  private static Optional<String> text(Constant value) {
    if (value instanceof Constant.Moment moment && moment.date()) {
      return Optional.of(moment.local().toLocalDate().toString());
    }
    if (value instanceof Constant.Numeric number
        && number.value().scale() == 0
        && !number.floating()) {
      return Optional.of(number.value().toPlainString());
    }
    return value instanceof Constant.Text text ? Optional.of(text.value()) : Optional.empty();
  }
}
