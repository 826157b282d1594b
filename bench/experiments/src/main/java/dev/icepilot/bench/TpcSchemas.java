package dev.icepilot.bench;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The tables of TPC-H, from its generator, and of TPC-DS, from a file of CREATE TABLE statements.
 */
final class TpcSchemas {
  private static final Pattern TABLE = Pattern.compile("(?s)CREATE TABLE (\\w+) \\((.*?)\\n\\)");
  private static final Pattern COLUMN =
      Pattern.compile("(?m)^\\s+(\\w+) ([a-z]+)(?:\\((\\d+),(\\d+)\\))?");

  private TpcSchemas() {}

  /** By name, in the namespaces tpch and tpcds. */
  static Map<String, Schema> read(Path tpcds) throws IOException {
    Map<String, Schema> schemas = new HashMap<>();
    TABLE
        .matcher(Files.readString(tpcds))
        .results()
        .forEach(
            table ->
                schemas.put(
                    "tpcds." + table.group(1),
                    schema(
                        COLUMN
                            .matcher(table.group(2))
                            .results()
                            .map(
                                column ->
                                    Map.entry(
                                        column.group(1),
                                        switch (column.group(2)) {
                                          case "bigint" -> "long";
                                          case "integer" -> "int";
                                          case "decimal" ->
                                              "decimal("
                                                  + column.group(3)
                                                  + ","
                                                  + column.group(4)
                                                  + ")";
                                          case "date", "time" -> column.group(2);
                                          default -> "string";
                                        }))
                            .toList())));
    for (TpchTable<?> table : TpchTable.getTables()) {
      schemas.put(
          "tpch." + table.getTableName(),
          schema(
              table.getColumns().stream()
                  .map(
                      column ->
                          Map.entry(
                              column.getColumnName(),
                              switch (column.getType().getBase()) {
                                case IDENTIFIER -> "long";
                                case INTEGER -> "int";
                                case DATE -> "date";
                                case DOUBLE -> "double";
                                case VARCHAR -> "string";
                              }))
                  .toList()));
    }
    return schemas;
  }

  private static Schema schema(List<Map.Entry<String, String>> columns) {
    return new Schema(
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    Types.NestedField.optional(
                        i + 1,
                        columns.get(i).getKey(),
                        Types.fromPrimitiveString(columns.get(i).getValue())))
            .toList());
  }
}
