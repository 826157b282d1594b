package dev.icepilot.bench.tpc;

import com.google.common.collect.Iterables;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The tables of TPC-DS, from Trino's port of its generator. */
final class TpcdsTables {
  private TpcdsTables() {}

  static List<Suite.Generated> all(double scale) {
    return Table.getBaseTables().stream()
        .filter(table -> table != Table.DBGEN_VERSION)
        .map(table -> generate(table, scale))
        .toList();
  }

  private static Suite.Generated generate(Table table, double scale) {
    Column[] columns = table.getColumns();
    Schema schema =
        new Schema(
            IntStream.range(0, columns.length)
                .mapToObj(
                    i ->
                        Types.NestedField.optional(
                            i + 1, columns[i].getName(), type(columns[i].getType())))
                .toList());
    Session session = Session.getDefaultSession().withScale(scale).withTable(table);
    Record empty = GenericRecord.create(schema);
    return new Suite.Generated(
        table.getName(),
        schema,
        Iterables.transform(
            Results.constructResults(table, session),
            rows -> {
              Record record = empty.copy();
              for (int i = 0; i < columns.length; i++) {
                String text = rows.get(0).get(columns[i].getPosition());
                record.set(i, text == null ? null : value(columns[i].getType(), text));
              }
              return record;
            }));
  }

  private static Type type(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER -> Types.LongType.get();
      case INTEGER -> Types.IntegerType.get();
      case DATE -> Types.DateType.get();
      case DECIMAL ->
          Types.DecimalType.of(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case VARCHAR, CHAR, TIME -> Types.StringType.get();
    };
  }

  private static Object value(ColumnType type, String text) {
    return switch (type.getBase()) {
      case IDENTIFIER -> Long.valueOf(text);
      case INTEGER -> Integer.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case DECIMAL ->
          new BigDecimal(text).setScale(type.getScale().orElseThrow(), RoundingMode.UNNECESSARY);
      case VARCHAR, CHAR, TIME -> text;
    };
  }
}
