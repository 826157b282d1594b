package dev.icepilot.logs.parser;

/** Says that a grammar does not accept a text. Another one may. */
final class SyntaxException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int position;

  SyntaxException(int position) {
    super(null, null, false, false);
    this.position = position;
  }

  int position() {
    return position;
  }
}
