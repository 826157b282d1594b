package dev.icepilot.core.logs;

/** The catalog does not answer. That is no fault of any query: the caller waits and tries again. */
public final class CatalogAwayException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public CatalogAwayException(String message, Throwable cause) {
    super(message, cause);
  }
}
