package dev.icepilot.dashboard.index;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A table as a review, a study or a request saw it. The job's times follow the query log, which can
 * lag behind the clock, so snapshots tell best what came first.
 */
public record TableVersion(Instant time, @Nullable Long snapshotId) {}
