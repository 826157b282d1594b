package dev.icepilot.api.catalog;

import dev.icepilot.api.FailureKind;

/** The catalog does not answer. The query is not at fault, so the caller should retry it later. */
public final class CatalogUnavailableException extends RuntimeException
    implements FailureKind.Source {
  private static final long serialVersionUID = 1L;

  public CatalogUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }

  @Override
  public FailureKind failureKind() {
    return FailureKind.CATALOG_UNAVAILABLE;
  }
}
