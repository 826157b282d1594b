package dev.icepilot.core.value;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** A primitive column. The field id is its identity; the name is today's. */
public record Column(int id, String name, Type.PrimitiveType type) {

  /** The columns that hold one primitive a row: top-level ones and those inside structs. */
  public static List<Column> allOf(Schema schema) {
    List<Column> columns = new ArrayList<>();
    collect(schema, schema.asStruct(), columns);
    return columns;
  }

  private static void collect(Schema schema, Types.StructType struct, List<Column> columns) {
    for (Types.NestedField field : struct.fields()) {
      if (field.type().isPrimitiveType()) {
        columns.add(of(schema, field.fieldId()));
      } else if (field.type().isStructType()) {
        collect(schema, field.type().asStructType(), columns);
      }
    }
  }

  public static Column of(Schema schema, int id) {
    return new Column(id, schema.findColumnName(id), schema.findType(id).asPrimitiveType());
  }

  public boolean isFloatingPoint() {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }

  public boolean isVariableWidth() {
    return type.typeId() == Type.TypeID.STRING
        || type.typeId() == Type.TypeID.BINARY
        || type.typeId() == Type.TypeID.FIXED;
  }
}
