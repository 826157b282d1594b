package dev.icepilot.advisor.fleet;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.CompactionResult;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.api.options.MaintenanceWindows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the job remembers of one table's routine maintenance. Times are the clock's, in
 * milliseconds.
 *
 * @param open the request that awaits its result
 * @param notBefore only an inspection from this time on may lead to the next request
 * @param fruitless how many requests in a row have changed nothing
 * @param reportedCodes the findings in the last message about its health
 * @param scansPerDay at the table's last review; 0 if nobody queries it
 * @param inspected when it was last seen
 */
public record MaintenanceState(
    @JsonProperty("open") @Nullable CompactionRequest open,
    @JsonProperty("not_before") long notBefore,
    @JsonProperty("fruitless") int fruitless,
    @JsonProperty("reported_codes") List<TableHealth.Code> reportedCodes,
    @JsonProperty("reported") long reported,
    @JsonProperty("scans_per_day") double scansPerDay,
    @JsonProperty("inspected") long inspected) {
  public static final MaintenanceState NONE = new MaintenanceState(null, 0, 0, List.of(), 0, 0, 0);
  public static final Codec<MaintenanceState> CODEC = MessageJson.codec(MaintenanceState.class);

  private static final int MAX_DOUBLINGS = 20;

  /** Health is reported when its findings change, and daily otherwise. */
  public boolean isNews(TableHealth health) {
    return !codes(health).equals(reportedCodes)
        || health.time().toEpochMilli() - reported >= RewritePolicy.DAY;
  }

  public MaintenanceState afterInspection(TableHealth health) {
    long time = health.time().toEpochMilli();
    return new MaintenanceState(
        open,
        notBefore,
        fruitless,
        codes(health),
        isNews(health) ? time : reported,
        scansPerDay,
        time);
  }

  private static List<TableHealth.Code> codes(TableHealth health) {
    return health.findings().stream().map(TableHealth.Finding::code).sorted().toList();
  }

  public MaintenanceState withScans(double perDay) {
    return new MaintenanceState(
        open, notBefore, fruitless, reportedCodes, reported, perDay, inspected);
  }

  public MaintenanceState withOpen(@Nullable CompactionRequest request) {
    return new MaintenanceState(
        request, notBefore, fruitless, reportedCodes, reported, scansPerDay, inspected);
  }

  /** Whether the open request has had no result for too long after its first window. */
  public boolean hasTimedOut(long now, long timeout) {
    return open != null
        && now
            >= new MaintenanceWindows(open.windows()).nextOpen(open.time().toEpochMilli())
                + timeout;
  }

  /** After a request that failed or changed nothing, the wait doubles, up to a day. */
  public MaintenanceState afterResult(CompactionResult result, long now, long backOff) {
    // Merging manifests and expiring nearly always change something, also where merging files fails
    // each time.
    boolean changed =
        result.status() == CompactionResult.Status.DONE
            ? result.hasChangedTable()
            : result.status() != CompactionResult.Status.FAILED && result.rewrittenFiles() > 0;
    long wait =
        changed
            ? 0
            : Math.min(
                Math.max(backOff, RewritePolicy.DAY),
                backOff << Math.min(fruitless, MAX_DOUBLINGS));
    return new MaintenanceState(
        null,
        now + wait,
        changed ? 0 : fruitless + 1,
        reportedCodes,
        reported,
        scansPerDay,
        inspected);
  }
}
