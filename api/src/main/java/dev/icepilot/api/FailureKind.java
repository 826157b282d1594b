package dev.icepilot.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.io.FileNotFoundException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Says why a rewrite failed. A library's error can quote any value, so only the kind is published
 * when values are masked.
 */
public enum FailureKind {
  @JsonProperty("row_counts_differ")
  ROW_COUNTS_DIFFER("the row counts disagree, so nothing was committed"),
  @JsonProperty("values_differ")
  VALUES_DIFFER("the new files differ from the old, so nothing was committed"),
  @JsonProperty("commit_in_doubt")
  COMMIT_IN_DOUBT("the commit may yet land, so its files are kept until a later run can tell"),
  @JsonProperty("conflicts")
  CONFLICTS(
      "other writers keep changing the files; position deletes that each cover one data file conflict less often"),
  @JsonProperty("outdated_advice")
  OUTDATED_ADVICE("what the request refers to is gone, so advise again"),
  @JsonProperty("access_denied")
  ACCESS_DENIED("access was denied"),
  @JsonProperty("not_found")
  NOT_FOUND("a file or table does not exist"),
  @JsonProperty("disk_full")
  DISK_FULL("a disk has no space left"),
  @JsonProperty("out_of_memory")
  OUT_OF_MEMORY("there was too little memory"),
  @JsonProperty("catalog_unavailable")
  CATALOG_UNAVAILABLE("the catalog did not answer"),
  @JsonProperty("interrupted")
  INTERRUPTED(
      "the dashboard was stopped before it ended; what it had committed stays, and the rest can be approved again"),
  @JsonProperty("other")
  OTHER("it met an error");

  /** An exception of ours that knows its kind. */
  public interface Source {
    FailureKind failureKind();
  }

  private final String sentence;

  FailureKind(String sentence) {
    this.sentence = sentence;
  }

  /** The reason that is published in the place of the error. */
  public String maskedReason() {
    return this == INTERRUPTED
        ? sentence
        : sentence
            + "; the error may quote values, so it is only in the log of the process that met it";
  }

  public static FailureKind of(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .map(FailureKind::ofOne)
        .filter(kind -> kind != OTHER)
        .findFirst()
        .orElse(OTHER);
  }

  /**
   * A full disk and S3's refusal have no exception class here, only the error texts of the system
   * and of S3.
   */
  private static FailureKind ofOne(Throwable cause) {
    if (cause instanceof Source source) {
      return source.failureKind();
    }
    String error = Strings.nullToEmpty(cause.getMessage());
    if (cause instanceof ForbiddenException
        || cause instanceof NotAuthorizedException
        || cause instanceof AccessDeniedException
        || error.contains("Permission denied")
        || error.contains("Status Code: 403")) {
      return ACCESS_DENIED;
    }
    if (cause instanceof NotFoundException
        || cause instanceof NoSuchTableException
        || cause instanceof FileNotFoundException
        || cause instanceof NoSuchFileException) {
      return NOT_FOUND;
    }
    if (error.contains("No space left on device")) {
      return DISK_FULL;
    }
    return cause instanceof OutOfMemoryError ? OUT_OF_MEMORY : OTHER;
  }
}
