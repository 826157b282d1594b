package dev.icepilot.dashboard.index;

import com.google.common.base.Suppliers;
import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Floats;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.DriftEvent;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.lake.sink.SinkTable;
import dev.icepilot.lake.sink.SinkTableClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/** Holds one table's history from the sink tables, in bounded space. Rows may come in any order. */
public final class TableHistory {
  private static final int FILTERS_KEPT = 10;

  /** A row whose whole message can be fetched from its file or, without one, is in the row. */
  public record StoredMessage(SinkRow row, SinkTableClient.@Nullable DataSlice slice) {
    public String message() {
      if (slice == null) {
        return row.text("message");
      }
      String table = row.text("table_name");
      List<String> found = new ArrayList<>();
      slice.read(
          List.of("table_name", "event_time", "message"),
          Expressions.equal("table_name", table),
          record -> {
            SinkRow other = new SinkRow(record);
            if (other.text("table_name").equals(table) && other.time().equals(row.time())) {
              found.add(other.text("message"));
            }
          });
      return found.get(found.size() - 1);
    }
  }

  /** A review's shares of rows read. Only advice to rewrite has a prediction. */
  public record ReviewPoint(float current, float predicted, String conclusion, String layout) {
    boolean advisesRewrite() {
      return !Float.isNaN(predicted);
    }
  }

  /**
   * A review that concluded otherwise than the one before: another layout, or another rule to keep
   * by.
   */
  public record Decision(
      Instant time, String conclusion, String action, String layout, String reason) {}

  /** A drift event. */
  public record Drift(Instant time, String kind, String summary) {}

  /** The share of a window's scans that filter on each of its commonest columns. */
  public record FilterShares(String[] columns, float[] shares) {}

  /** A layout that was verified on a copy of the table. */
  public record Trial(
      Instant time,
      String layoutId,
      String layout,
      double currentRowsShare,
      double predictedRowsShare,
      double measuredRowsShare,
      @Nullable Double engineMillis,
      long scans,
      long shadowRows) {}

  private final String name;
  private final boolean masked;
  private final TimeSeries<ReviewPoint> points = new TimeSeries<>();
  private final TimeSeries<FilterShares> filterShares = new TimeSeries<>();
  private final LatestEntries<Instant, Decision> decisions = new LatestEntries<>(Decision::time);
  private final LatestEntries<String, Drift> drifts = new LatestEntries<>(Drift::time);
  private final LatestEntries<String, Trial> trials = new LatestEntries<>(Trial::time);
  private final RewriteRecords rewrites = new RewriteRecords();
  private RewriteRecords.@Nullable Result maintenance;
  private Instant inspected = Instant.MIN;
  private Supplier<Optional<TableHealth>> health = Optional::empty;
  private @Nullable StoredMessage review;
  private @Nullable StoredMessage profile;
  private @Nullable StoredMessage study;

  TableHistory(String name, boolean masked) {
    this.name = name;
    this.masked = masked;
  }

  void add(SinkTable sink, StoredMessage stored) {
    SinkRow row = stored.row;
    if (sink.equals(SinkTable.RECOMMENDATIONS)) {
      review = later(review, stored);
      addReview(row);
    } else if (sink.equals(SinkTable.PROFILES)) {
      profile = later(profile, stored);
      study = row.longValue("study_rows") > 0 ? later(study, stored) : study;
    } else if (sink.equals(SinkTable.FILTERS)) {
      addFilter(row);
    } else if (sink.equals(SinkTable.DRIFT)) {
      DriftEvent event = (DriftEvent) MessageJson.readChecked(row.text("message"));
      String summary = (masked ? event.withoutValues() : event).summary();
      drifts.put(row.text("id"), new Drift(row.time(), row.interned("kind"), summary));
    } else if (sink.equals(SinkTable.REQUESTS)
        && !row.text("id").startsWith(CompactionRequest.MAINTENANCE)) {
      rewrites.addRequest(row);
    } else if (sink.equals(SinkTable.RESULTS)) {
      addResult(RewriteRecords.result(row, masked));
    } else if (sink.equals(SinkTable.HEALTH) && !row.time().isBefore(inspected)) {
      inspected = row.time();
      String message = row.text("message");
      health = Suppliers.memoize(() -> Optional.of((TableHealth) MessageJson.readChecked(message)));
    } else if (sink.equals(SinkTable.VERIFICATIONS)) {
      trials.put(
          row.text("layout_id"),
          new Trial(
              row.time(),
              row.text("layout_id"),
              row.text("layout"),
              row.doubleOrZero("current_rows_share"),
              row.doubleOrZero("predicted_rows_share"),
              row.doubleOrZero("measured_rows_share"),
              row.doubleOrNull("engine_millis"),
              row.longValue("scans"),
              row.longValue("shadow_rows")));
    }
  }

  private void addResult(RewriteRecords.Result result) {
    if (!result.id().startsWith(CompactionRequest.MAINTENANCE)) {
      rewrites.addResult(result);
    } else if (maintenance == null || result.time().isAfter(maintenance.time())) {
      maintenance = result;
    }
  }

  private static StoredMessage later(@Nullable StoredMessage known, StoredMessage next) {
    return known != null && known.row.time().isAfter(next.row.time()) ? known : next;
  }

  private void addReview(SinkRow row) {
    boolean rewrite = row.text("action").equals("rewrite");
    String layout = row.interned("layout");
    String conclusion = rewrite ? row.interned("layout_id") : row.interned("reason_code");
    Map.Entry<Instant, ReviewPoint> before = points.points().lowerEntry(row.time());
    if (before == null || !before.getValue().conclusion.equals(conclusion)) {
      String action = row.interned("action");
      decisions.put(
          row.time(), new Decision(row.time(), conclusion, action, layout, row.text("reason")));
    }
    // A late row can turn the review after it into a decision.
    Map.Entry<Instant, ReviewPoint> after = points.points().higherEntry(row.time());
    if (after != null
        && !after.getValue().conclusion.equals(conclusion)
        && decisions.get(after.getKey()) == null) {
      ReviewPoint next = after.getValue();
      String action = next.advisesRewrite() ? "rewrite" : "keep";
      decisions.put(
          after.getKey(), new Decision(after.getKey(), next.conclusion, action, next.layout, ""));
    }
    float current = (float) row.doubleOrZero("current_rows_share");
    float predicted = rewrite ? (float) row.doubleOrZero("predicted_rows_share") : Float.NaN;
    points.put(row.time(), new ReviewPoint(current, predicted, conclusion, layout));
    rewrites.addReview(row);
  }

  /** A profile's columns come together, the commonest first. */
  private void addFilter(SinkRow row) {
    FilterShares known =
        filterShares
            .points()
            .getOrDefault(row.time(), new FilterShares(new String[0], new float[0]));
    if (known.columns.length < FILTERS_KEPT) {
      float share = (float) row.longValue("scans") / Math.max(1, row.longValue("window_scans"));
      String[] columns = ObjectArrays.concat(known.columns, row.interned("column_name"));
      float[] shares = Floats.concat(known.shares, new float[] {share});
      filterShares.put(row.time(), new FilterShares(columns, shares));
    }
  }

  public String name() {
    return name;
  }

  public Optional<StoredMessage> review() {
    return Optional.ofNullable(review);
  }

  public Optional<StoredMessage> profile() {
    return Optional.ofNullable(profile);
  }

  public Optional<StoredMessage> study() {
    return Optional.ofNullable(study);
  }

  public NavigableMap<Instant, ReviewPoint> points() {
    return points.points();
  }

  public NavigableMap<Instant, FilterShares> filterShares() {
    return filterShares.points();
  }

  public List<Decision> decisions() {
    List<Decision> all = decisions.inOrder();
    return IntStream.range(0, all.size())
        .filter(i -> i == 0 || !all.get(i).conclusion.equals(all.get(i - 1).conclusion))
        .mapToObj(all::get)
        .toList();
  }

  public List<Drift> drifts() {
    return drifts.inOrder();
  }

  public List<Trial> trials() {
    return trials.inOrder();
  }

  public RewriteRecords rewrites() {
    return rewrites;
  }

  /** The findings of the latest inspection. */
  public Optional<TableHealth> health() {
    return health.get();
  }

  /** The result of the latest routine maintenance. */
  public Optional<RewriteRecords.Result> maintenance() {
    return Optional.ofNullable(maintenance);
  }
}
