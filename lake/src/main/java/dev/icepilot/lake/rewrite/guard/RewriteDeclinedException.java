package dev.icepilot.lake.rewrite.guard;

import static java.util.Objects.requireNonNull;

import dev.icepilot.api.message.CompactionResult.Status;

/** Ends a rewrite for a reason that its result gives. Groups that were committed stay. */
public final class RewriteDeclinedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Status status;

  public RewriteDeclinedException(Status status, String reason) {
    super(reason);
    this.status = status;
  }

  public static RewriteDeclinedException refused(String reason) {
    return new RewriteDeclinedException(Status.REFUSED, reason);
  }

  public static RewriteDeclinedException paused() {
    return new RewriteDeclinedException(
        Status.PAUSED, "rewrites are paused; \"icepilot compact --resume\" lifts that");
  }

  public Status status() {
    return status;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
