package dev.icepilot.lake;

import dev.icepilot.core.cost.ColumnZone;
import dev.icepilot.core.cost.Scale;
import dev.icepilot.core.value.Value;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.function.IntFunction;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.Dictionary;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Turns the statistics and dictionaries of one Parquet row group into zones. */
final class ChunkZones {
  private final MessageType schema;
  private final DictionaryPageReadStore dictionaries;

  ChunkZones(ParquetFileReader file, BlockMetaData rowGroup) {
    schema = file.getFileMetaData().getSchema();
    dictionaries = file.getDictionaryReader(rowGroup);
  }

  ColumnZone of(ColumnChunkMetaData chunk, Scale scale) {
    // The legacy timestamp type has no defined order, so readers cannot use its statistics.
    if (chunk.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return ColumnZone.UNKNOWN;
    }
    Statistics<?> statistics = chunk.getStatistics();
    boolean counted = statistics != null && statistics.isNumNullsSet();
    if (counted && statistics.getNumNulls() == chunk.getValueCount()) {
      return ColumnZone.ALL_NULL;
    }
    boolean bounded = statistics != null && statistics.hasNonNullValue();
    Type type = scale.column().type();
    return ColumnZone.between(
            scale,
            bounded ? value(statistics.genericGetMin(), type) : null,
            bounded ? value(statistics.genericGetMax(), type) : null,
            !counted || statistics.getNumNulls() > 0)
        .withDictionary(ParquetUtil.hasNonDictionaryPages(chunk) ? null : dictionary(chunk, scale));
  }

  private @Nullable BitSet dictionary(ColumnChunkMetaData chunk, Scale scale) {
    ColumnDescriptor column = schema.getColumnDescription(chunk.getPath().toArray());
    DictionaryPage page = dictionaries.readDictionaryPage(column);
    if (page == null) {
      return null;
    }
    Dictionary entries;
    try {
      entries = page.getEncoding().initDictionary(column, page);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    IntFunction<Object> decode =
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case INT32 -> entries::decodeToInt;
          case INT64 -> entries::decodeToLong;
          case FLOAT -> entries::decodeToFloat;
          case DOUBLE -> entries::decodeToDouble;
          default -> entries::decodeToBinary;
        };
    BitSet codes = new BitSet();
    for (int id = 0; id <= entries.getMaxId(); id++) {
      codes.set(scale.code(value(decode.apply(id), scale.column().type())));
    }
    return codes;
  }

  private static Value value(Object physical, Type type) {
    boolean decimal = type.typeId() == Type.TypeID.DECIMAL;
    if (physical instanceof Binary binary) {
      return decimal
          ? Value.ofUnscaled(new BigInteger(binary.getBytes()))
          : Value.wrap(binary.getBytes());
    }
    return decimal
        ? Value.ofUnscaled(BigInteger.valueOf(((Number) physical).longValue()))
        : Value.of(type, physical);
  }
}
