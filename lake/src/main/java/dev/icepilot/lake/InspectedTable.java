package dev.icepilot.lake;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Strings;
import dev.icepilot.advisor.settings.RewritePolicy;
import dev.icepilot.api.codec.Codec;
import dev.icepilot.api.message.CompactionRequest;
import dev.icepilot.api.message.MessageJson;
import dev.icepilot.api.message.TableHealth;
import dev.icepilot.lake.health.HealthSettings;
import dev.icepilot.lake.health.TableInspection;
import dev.icepilot.lake.maintain.MaintenanceScope;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an inspection found.
 *
 * @param request for the maintenance that the table needs and has opted in to; null if none
 * @param rewriteSeconds the task time that this would take
 */
public record InspectedTable(
    @JsonProperty("health") TableHealth health,
    @JsonProperty("request") @Nullable CompactionRequest request,
    @JsonProperty("rewrite_seconds") double rewriteSeconds) {
  public static final Codec<InspectedTable> CODEC = MessageJson.codec(InspectedTable.class);

  private static final long LARGE_REWRITE = 256 << 20;

  public static InspectedTable of(ConfiguredTable target, Instant time) {
    TableInspection inspection = target.inspect();
    TableHealth health = inspection.health(time);
    MaintenanceScope consent = target.consent();
    if (health.findings().stream()
        .noneMatch(
            finding ->
                consent.mends(finding.code())
                    && !inspection.leftToOtherEngines().contains(finding))) {
      return new InspectedTable(health, null, 0);
    }
    RewritePolicy policy = RewritePolicy.from(target.settings());
    long bytes = consent.compacts() ? inspection.bytesToRewrite() : 0;
    CompactionRequest request =
        new CompactionRequest(
            CompactionRequest.MAINTENANCE,
            time,
            health.table(),
            target.reference().uuid(),
            "",
            Objects.requireNonNullElse(health.snapshotId(), 0L),
            CompactionRequest.MAINTENANCE,
            bytes,
            inspection.layout(),
            null,
            null,
            Strings.emptyToNull(policy.windows()),
            null,
            null,
            null,
            null);
    double secondsPerByte =
        HealthSettings.of(target.table(), target.settings()).storage().secondsPerByte();
    return new InspectedTable(
        health, request, policy.costFactor() * (double) bytes * secondsPerByte);
  }

  public InspectedTable at(Instant time) {
    return new InspectedTable(health.at(time), request, rewriteSeconds);
  }

  /** The days until the scans have saved what the maintenance costs; null if they save nothing. */
  public @Nullable Double paybackDays(double scansPerDay) {
    double saved =
        scansPerDay
            * health.findings().stream()
                .filter(finding -> finding.code().isMendedByCompaction())
                .mapToDouble(TableHealth.Finding::scanSeconds)
                .sum();
    return saved > 0 ? rewriteSeconds / saved : null;
  }

  /**
   * How long after the last maintenance the next must wait. A few upserts put deletes on every file
   * of a table, so a large rewrite for deletes waits until the scans have lost what it costs, and a
   * day at most.
   */
  public long pauseMillis(double scansPerDay) {
    boolean large =
        request != null
            && request.bytes() >= LARGE_REWRITE
            && health.has(TableHealth.Code.DELETE_FILES);
    return large
        ? (long)
            (RewritePolicy.DAY
                * Math.min(1, Objects.requireNonNullElse(paybackDays(scansPerDay), 1.0)))
        : 0;
  }
}
