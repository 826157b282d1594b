package dev.icepilot.advisor.prune;

import com.google.common.collect.Lists;
import dev.icepilot.api.engine.EngineCapability;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Value;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Works out the filter that an engine's reader really gets for a scan. Applying it twice changes
 * nothing.
 */
final class ReaderFilter {
  private ReaderFilter() {}

  static Filter of(Scan scan, Schema schema, EngineProfile reader) {
    List<Filter> parts = Lists.newArrayList(scan.filter());
    for (Scan.Unpushed note : scan.details().unpushed()) {
      if (note.rejectsNulls()) {
        parts.add(Condition.of(note.fieldId(), Operation.NOT_NULL));
      }
    }
    Filter pushed =
        reader.pushDown(
            Filter.and(parts).keeping(condition -> schema.findField(condition.fieldId()) != null));

    Filter filter =
        reader.supports(EngineCapability.ICEBERG_EXPRESSIONS)
            ? asIcebergExpression(pushed, schema)
            : pushed;
    // Bounds rule a file out for an equality, and never for an inequality.
    return reader.supports(EngineCapability.NEGATED_BOOLEANS)
        ? filter.map(
            condition ->
                condition.operation() == Operation.NOT_EQ
                    ? otherWayRound(condition, schema)
                    : condition)
        : filter;
  }

  /**
   * Spark makes NOT b of b = false. It adds IS NOT NULL to a conjunct, and not to the sides of an
   * OR.
   */
  private static Filter asIcebergExpression(Filter pushed, Schema schema) {
    Value no = Value.of(Types.BooleanType.get(), false);
    Filter filter =
        pushed.map(
            condition ->
                condition.operation() == Operation.EQ && condition.value().equals(no)
                    ? otherWayRound(condition, schema)
                    : condition);
    return Filter.and(
        (filter instanceof Filter.And ? filter.parts() : List.of(filter))
            .stream()
                .map(
                    conjunct ->
                        conjunct instanceof Condition
                            ? conjunct
                            : conjunct.map(ReaderFilter::keepingNulls))
                .toList());
  }

  private static Filter keepingNulls(Condition condition) {
    return condition.operation() == Operation.NOT_EQ
            || condition.operation() == Operation.NOT_STARTS_WITH
        ? Filter.or(List.of(condition, Condition.of(condition.fieldId(), Operation.IS_NULL)))
        : condition;
  }

  /** The same test of a boolean column, by its other value. Any other condition stays. */
  private static Filter otherWayRound(Condition condition, Schema schema) {
    Type type = schema.findType(condition.fieldId());
    return type.typeId() != Type.TypeID.BOOLEAN || condition.isMasked()
        ? condition
        : Condition.of(
            condition.fieldId(),
            condition.operation().negate(),
            Value.of(type, Boolean.FALSE.equals(condition.value().decode(type))));
  }
}
