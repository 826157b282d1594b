package dev.icepilot.cli.dashboard;

import io.javalin.http.HttpStatus;

/** A request that is answered with a status of its own, and the reason. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final HttpStatus status;

  Refusal(HttpStatus status, String reason) {
    super(reason);
    this.status = status;
  }

  HttpStatus status() {
    return status;
  }
}
