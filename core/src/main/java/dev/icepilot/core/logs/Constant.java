package dev.icepilot.core.logs;

import com.google.common.primitives.Floats;
import io.trino.sql.tree.ArithmeticUnaryExpression;
import io.trino.sql.tree.BinaryLiteral;
import io.trino.sql.tree.BooleanLiteral;
import io.trino.sql.tree.DecimalLiteral;
import io.trino.sql.tree.DoubleLiteral;
import io.trino.sql.tree.Expression;
import io.trino.sql.tree.GenericLiteral;
import io.trino.sql.tree.LongLiteral;
import io.trino.sql.tree.StringLiteral;
import io.trino.sql.tree.TimeLiteral;
import io.trino.sql.tree.TimestampLiteral;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;
import java.util.Optional;

/** A SQL literal, before it meets the type of a column. */
sealed interface Constant {
  /** A number, exactly. */
  record Numeric(BigDecimal value) implements Constant {}

  /** A string, which engines coerce to the column's type. */
  record Text(String value) implements Constant {}

  /** A date or a timestamp. */
  record Moment(ZonedDateTime value) implements Constant {}

  /** A boolean. */
  record Truth(boolean value) implements Constant {}

  /** A binary string. */
  record Bytes(byte[] value) implements Constant {}

  /** Empty for an expression that is not a literal, or a literal that engines read differently. */
  static Optional<Constant> of(Expression expression) {
    if (expression instanceof LongLiteral number) {
      return Optional.of(new Numeric(BigDecimal.valueOf(number.getParsedValue())));
    }
    if (expression instanceof DecimalLiteral number) {
      return number(number.getValue().replace("_", ""));
    }
    if (expression instanceof DoubleLiteral number) {
      return number(Double.toString(number.getValue()));
    }
    if (expression instanceof StringLiteral text) {
      return Optional.of(new Text(text.getValue()));
    }
    if (expression instanceof BooleanLiteral truth) {
      return Optional.of(new Truth(truth.getValue()));
    }
    if (expression instanceof BinaryLiteral bytes) {
      return Optional.of(new Bytes(bytes.getValue()));
    }
    if (expression instanceof TimestampLiteral timestamp) {
      return typed("timestamp", timestamp.getValue());
    }
    if (expression instanceof TimeLiteral time) {
      return typed("time", time.getValue());
    }
    if (expression instanceof GenericLiteral generic) {
      return typed(generic.getType(), generic.getValue());
    }
    if (expression instanceof ArithmeticUnaryExpression signed
        && of(signed.getValue()).orElse(null) instanceof Numeric number) {
      boolean minus = signed.getSign() == ArithmeticUnaryExpression.Sign.MINUS;
      return Optional.of(minus ? new Numeric(number.value.negate()) : number);
    }
    return Optional.empty();
  }

  static Optional<Constant> number(String text) {
    try {
      BigDecimal value = new BigDecimal(text.strip());
      // Rescaling 1e999999999 would take all day.
      return Math.abs(value.scale()) > 400 ? Optional.empty() : Optional.of(new Numeric(value));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static Optional<Constant> typed(String type, String text) {
    return switch (type.toLowerCase(Locale.ROOT)) {
      case "date" ->
          Timestamps.parse(text)
              .map(time -> new Moment(time.toLocalDate().atStartOfDay(ZoneOffset.UTC)));
      case "timestamp", "timestamp_ntz" -> Timestamps.parse(text).map(Moment::new);
      case "tinyint", "smallint", "int", "integer", "bigint", "decimal", "double" -> number(text);
      case "real", "float" ->
          Optional.ofNullable(Floats.tryParse(text.strip()))
              .flatMap(real -> number(Double.toString(real)));
      case "varchar", "uuid", "time" -> Optional.of(new Text(text));
      default -> Optional.empty();
    };
  }
}
