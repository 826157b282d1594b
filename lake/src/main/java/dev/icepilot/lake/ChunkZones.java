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
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.BloomFilterReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Turns the statistics, dictionaries and Bloom filters of one Parquet row group into zones. */
final class ChunkZones {
  private final MessageType schema;
  private final DictionaryPageReadStore dictionaries;
  private final BloomFilterReader blooms;

  ChunkZones(ParquetFileReader file, BlockMetaData rowGroup) {
    schema = file.getFileMetaData().getSchema();
    dictionaries = file.getDictionaryReader(rowGroup);
    blooms = file.getBloomFilterDataReader(rowGroup);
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
        .withDictionary(
            ParquetUtil.hasNonDictionaryPages(chunk) || (bounded && scale.isDecidedByBounds())
                ? null
                : dictionary(chunk, scale))
        .withBloom(bloom(chunk, scale));
  }

  private ColumnZone.@Nullable Bloom bloom(ColumnChunkMetaData chunk, Scale scale) {
    BloomFilter filter =
        scale.lookups().findAny().isEmpty() || ParquetUtil.hasNoBloomFilterPages(chunk)
            ? null
            : blooms.readBloomFilter(chunk);
    if (filter == null) {
      return null;
    }
    BitSet codes = new BitSet();
    scale
        .lookups()
        .filter(
            code ->
                mayHold(
                    filter,
                    scale.start(code),
                    scale.column().type(),
                    chunk.getPrimitiveType().getPrimitiveTypeName()))
        .forEach(codes::set);
    return new ColumnZone.Bloom(codes, filter.getBitsetSize());
  }

  /** A value is hashed as the file stores it, which may be narrower than the column is now. */
  private static boolean mayHold(
      BloomFilter filter, Value value, Type type, PrimitiveTypeName stored) {
    if (type.typeId() == Type.TypeID.DECIMAL || type.typeId() == Type.TypeID.BOOLEAN) {
      return true;
    }
    return filter.findHash(
        switch (stored) {
          case INT32 -> filter.hash(((Number) value.decode(type)).intValue());
          case INT64 -> filter.hash(((Number) value.decode(type)).longValue());
          case FLOAT -> filter.hash(((Number) value.decode(type)).floatValue());
          case DOUBLE -> filter.hash(((Number) value.decode(type)).doubleValue());
          default -> filter.hash(Binary.fromConstantByteArray(value.bytes()));
        });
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
    PrimitiveTypeName stored = column.getPrimitiveType().getPrimitiveTypeName();
    if (scale.column().type().typeId() != Type.TypeID.DECIMAL
        && (stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64)) {
      for (int id = 0; id <= entries.getMaxId(); id++) {
        codes.set(
            scale.codeOfLong(
                stored == PrimitiveTypeName.INT32
                    ? entries.decodeToInt(id)
                    : entries.decodeToLong(id)));
      }
      return codes;
    }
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
    return decimal ? Value.ofUnscaled(((Number) physical).longValue()) : Value.of(type, physical);
  }
}
