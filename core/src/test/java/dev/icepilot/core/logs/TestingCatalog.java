package dev.icepilot.core.logs;

import static org.apache.iceberg.types.Types.NestedField.optional;

import dev.icepilot.core.InputException;
import dev.icepilot.core.workload.TableRef;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/** Two tables: one with a column of every primitive type, and one to join it to. */
final class TestingCatalog implements TableResolver {
  static final Schema FACTS =
      new Schema(
          optional(1, "i", Types.IntegerType.get()),
          optional(2, "l", Types.LongType.get()),
          optional(3, "f", Types.FloatType.get()),
          optional(4, "d", Types.DoubleType.get()),
          optional(5, "price", Types.DecimalType.of(5, 2)),
          optional(6, "s", Types.StringType.get()),
          optional(7, "shipped", Types.DateType.get()),
          optional(8, "t", Types.TimeType.get()),
          optional(9, "ts", Types.TimestampType.withoutZone()),
          optional(10, "tz", Types.TimestampType.withZone()),
          optional(11, "u", Types.UUIDType.get()),
          optional(12, "b", Types.BooleanType.get()),
          optional(13, "bin", Types.BinaryType.get()),
          optional(14, "fix", Types.FixedType.ofLength(2)),
          optional(15, "place", Types.StructType.of(optional(16, "city", Types.StringType.get()))),
          optional(17, "tags", Types.ListType.ofOptional(18, Types.StringType.get())),
          optional(19, "Odd Name", Types.IntegerType.get()));
  static final Schema DIM =
      new Schema(
          optional(1, "k", Types.LongType.get()), optional(2, "name", Types.StringType.get()));

  static ScanExtractor extractor() {
    return new ScanExtractor(
        new TableNames("shop", List.of("lake"), List.of("*"), List.of("secret.*")),
        new TestingCatalog());
  }

  static ScanExtractor.Result extract(String sql) {
    return extractor().extract(new LogEntry.Query("test", 0, "q", sql, ""));
  }

  @Override
  public Found resolve(TableIdentifier name) {
    Schema schema =
        Map.of("shop.facts", FACTS, "shop.dim", DIM, "other.dim", DIM)
            .get(name.toLowerCase().toString());
    if (schema == null) {
      throw new InputException("no table " + name);
    }
    return new Found(TableRef.of(name.toLowerCase(), "uuid"), schema);
  }
}
