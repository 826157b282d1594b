package dev.icepilot.advisor.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.icepilot.advisor.cost.CostCalibration;
import dev.icepilot.advisor.cost.LayoutEvaluator;
import dev.icepilot.advisor.cost.ScanTimeModel;
import dev.icepilot.advisor.forecast.ScanForecast;
import dev.icepilot.advisor.prune.PreparedScans;
import dev.icepilot.advisor.simulate.TableStatistics;
import dev.icepilot.api.ErrorMessages;
import dev.icepilot.api.InputException;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.codec.LengthPrefixedFields;
import dev.icepilot.api.cost.CalibrationFactors;
import dev.icepilot.api.cost.LayoutCost;
import dev.icepilot.api.cost.Objective;
import dev.icepilot.api.cost.Storage;
import dev.icepilot.api.engine.EngineProfile;
import dev.icepilot.api.filter.Condition;
import dev.icepilot.api.filter.Filter;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.TableProfile;
import dev.icepilot.api.options.SearchOptions;
import dev.icepilot.api.sample.Sample;
import dev.icepilot.api.sample.SampleColumn;
import dev.icepilot.api.scan.Scan;
import dev.icepilot.api.schema.Column;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;

/** Writes and reads a {@link WhatIfSnapshot} as the compressed text that a profile carries. */
public final class WhatIfSnapshotCodec {
  /**
   * The newest format for real values. A snapshot of ranks has the next one, and its masking at the
   * end. Formats 1 and 2 lack the storage, the parallelism and the calibration at the start, and
   * their scans lack groupings.
   */
  private static final int VALUES = 3;

  /** New formats are needed when this, or the format of a sample's column, changes. */
  private static final Codec<Scan> SCANS = Scan.CODEC;

  private WhatIfSnapshotCodec() {}

  public static TableProfile.Packed pack(WhatIfSnapshot snapshot) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes)))) {
      LengthPrefixedFields.writeName(snapshot.charges().storageOf(snapshot.stats()), out);
      out.writeInt(snapshot.charges().parallelism());
      writeCalibration(snapshot.charges().calibration(), out);
      writeScans(snapshot.scans(), out);
      out.writeDouble(snapshot.maskedShare());
      writeSample(snapshot.sample(), out);
      writeStatistics(snapshot.stats(), out);
      LengthPrefixedFields.writeName(snapshot.objective(), out);
      out.writeLong(snapshot.charges().fileBytes());
      out.writeLong(snapshot.charges().rowGroupBytes());
      out.writeDouble(snapshot.charges().storageShare());
      LengthPrefixedFields.writeText(MessageJson.treeOf(snapshot.today()).toString(), out);
      LengthPrefixedFields.writeText(MessageJson.treeOf(snapshot.boxes()).toString(), out);
      if (snapshot.masking() != null) {
        LengthPrefixedFields.writeText(MessageJson.treeOf(snapshot.masking()).toString(), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new TableProfile.Packed(
        snapshot.masking() == null ? VALUES : VALUES + 1,
        snapshot.sample().size(),
        snapshot.scans().scans().size(),
        Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  /**
   * Throws an {@link InputException} for one that is damaged, or from a later release.
   *
   * @param model corrects its costs, if one corrected those of its review
   */
  public static WhatIfSnapshot unpack(TableProfile.Packed packed, ScanTimeModel model) {
    if (packed.format() > VALUES + 1) {
      throw new InputException(
          "the table's study is from a later release of icepilot; upgrade this one");
    }
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                new InflaterInputStream(
                    new ByteArrayInputStream(Base64.getDecoder().decode(packed.data())))))) {
      Storage storage =
          packed.format() < VALUES
              ? Storage.LOCAL
              : LengthPrefixedFields.readName(Storage.class, in);
      int parallelism =
          packed.format() < VALUES ? SearchOptions.PARALLELISM.byDefault() : in.readInt();
      CostCalibration calibration =
          packed.format() < VALUES ? CostCalibration.NONE : readCalibration(in, model);
      return new WhatIfSnapshot(
          readScans(in, packed.format() < VALUES ? SCANS.oldestVersion() : SCANS.version()),
          in.readDouble(),
          readSample(in),
          readStatistics(in),
          requireNonNull(LengthPrefixedFields.readName(Objective.class, in)),
          new LayoutEvaluator.Charges(
              in.readLong(), in.readLong(), in.readDouble(), storage, parallelism, calibration),
          MessageJson.read(LengthPrefixedFields.readText(in), LayoutCost.class),
          MessageJson.read(LengthPrefixedFields.readText(in), RowGroupPlotBoxes.class),
          packed.holdsValues()
              ? null
              : MessageJson.read(LengthPrefixedFields.readText(in), WhatIfSnapshotMasking.class));
    } catch (IOException | RuntimeException e) {
      throw new InputException("the table's study cannot be read: " + ErrorMessages.describe(e), e);
    }
  }

  /**
   * A stored scan cannot say that a condition skips only partitions, so those go as a second scan.
   */
  private static void writeScans(PreparedScans scans, DataOutput out) throws IOException {
    LengthPrefixedFields.writeText(SchemaParser.toJson(scans.schema()), out);
    LengthPrefixedFields.writeName(scans.reader(), out);
    LengthPrefixedFields.writeList(
        scans.scans(),
        out,
        scan -> {
          Scan bare = WhatIfSnapshot.stripped(scan, scan.filter().withinPartitions(), scan.draw());
          SCANS.write(bare, out);
          SCANS.write(bare.withFilter(scan.filter().keeping(Condition::partitionsOnly)), out);
        });
    Stream<Column> moving = Column.allOf(scans.schema()).stream().filter(scans::isMoving);
    LengthPrefixedFields.writeList(moving.map(Column::id).toList(), out, out::writeInt);
  }

  private static PreparedScans readScans(DataInput in, int version) throws IOException {
    Schema schema = SchemaParser.fromJson(LengthPrefixedFields.readText(in));
    EngineProfile reader = requireNonNull(LengthPrefixedFields.readName(EngineProfile.class, in));
    List<Scan> scans =
        LengthPrefixedFields.readList(
            in,
            () -> {
              Scan scan = SCANS.read(version, in);
              Filter keys = ScanForecast.partitionsOnly(SCANS.read(version, in).filter());
              return scan.withFilter(Filter.and(List.of(scan.filter(), keys)));
            });
    return new PreparedScans(scans, schema, reader)
        .movingOn(Set.copyOf(LengthPrefixedFields.readList(in, in::readInt)));
  }

  private static void writeCalibration(CostCalibration calibration, DataOutput out)
      throws IOException {
    out.writeBoolean(!calibration.model().equals(ScanTimeModel.FORMULA_ALONE));
    LengthPrefixedFields.writeList(
        new TreeSet<>(calibration.factors().keySet()),
        out,
        engine -> {
          LengthPrefixedFields.writeName(engine, out);
          LengthPrefixedFields.writeText(
              MessageJson.treeOf(calibration.of(engine)).toString(), out);
        });
  }

  private static CostCalibration readCalibration(DataInput in, ScanTimeModel model)
      throws IOException {
    return new CostCalibration(
        in.readBoolean() ? model : ScanTimeModel.FORMULA_ALONE,
        ImmutableMap.copyOf(
            LengthPrefixedFields.readList(
                in,
                () ->
                    Map.entry(
                        requireNonNull(LengthPrefixedFields.readName(EngineProfile.class, in)),
                        MessageJson.read(
                            LengthPrefixedFields.readText(in), CalibrationFactors.class)))));
  }

  private static void writeSample(Sample sample, DataOutput out) throws IOException {
    out.writeDouble(sample.index().rate());
    out.writeInt(sample.size());
    LengthPrefixedFields.writeList(
        new TreeSet<>(sample.columns().keySet()),
        out,
        id -> {
          out.writeInt(id);
          SampleColumn.CODEC.write(sample.column(id), out);
        });
  }

  private static Sample readSample(DataInput in) throws IOException {
    double rate = in.readDouble();
    int rows = in.readInt();
    return new Sample(
        new Sample.Index(0, rate, new double[rows], new long[rows]),
        ImmutableMap.copyOf(
            LengthPrefixedFields.readList(
                in, () -> Map.entry(in.readInt(), SampleColumn.CODEC.read(1, in)))));
  }

  private static void writeStatistics(TableStatistics stats, DataOutput out) throws IOException {
    out.writeLong(stats.rows());
    out.writeLong(stats.bytes());
    out.writeLong(stats.files());
    out.writeDouble(stats.footerBytesPerRowGroup());
    LengthPrefixedFields.writeList(
        new TreeSet<>(stats.columns().keySet()),
        out,
        id -> {
          TableStatistics.ColumnStats column = stats.column(id);
          out.writeInt(id);
          out.writeDouble(column.bytesPerRow());
          out.writeDouble(column.dictionaryBytesPerRow());
          LengthPrefixedFields.writeText(column.metrics().toString(), out);
          out.writeLong(column.ownBloomBytes());
        });
  }

  private static TableStatistics readStatistics(DataInput in) throws IOException {
    return new TableStatistics(
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readDouble(),
        ImmutableMap.copyOf(
            LengthPrefixedFields.readList(in, () -> Map.entry(in.readInt(), readColumn(in)))));
  }

  private static TableStatistics.ColumnStats readColumn(DataInput in) throws IOException {
    return new TableStatistics.ColumnStats(
        in.readDouble(),
        in.readDouble(),
        MetricsModes.fromString(LengthPrefixedFields.readText(in)),
        in.readLong(),
        false);
  }
}
