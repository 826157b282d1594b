package dev.icepilot.dashboard;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.icepilot.api.InputException;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Option;
import dev.icepilot.api.options.Settings;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The dashboard's tokens, each with a name and its rights. No message quotes a secret. */
final class AccessTokens {
  private static final int MIN_LENGTH = 16;
  private static final int RANDOM_BYTES = 24;
  private static final Pattern APPROVER = Pattern.compile("([\\w.@-]{1,64}) *= *(.*)");

  /** A token. Its secret is left out of its text, which could reach a log. */
  record Token(String name, String secret, boolean approves) {
    @Override
    public String toString() {
      return name;
    }
  }

  private AccessTokens() {}

  /** Those that the options set. Throws an {@link InputException} for a weak or ambiguous one. */
  static List<Token> configured(Settings settings) {
    List<Token> tokens = new ArrayList<>();
    for (Option<String> option : List.of(DashboardOptions.TOKEN, DashboardOptions.VIEWER_TOKEN)) {
      if (!settings.get(option).isEmpty()) {
        tokens.add(
            new Token(
                option.key(),
                checked(option.key(), settings.get(option)),
                option.equals(DashboardOptions.TOKEN)));
      }
    }
    for (String entry :
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .split(settings.get(DashboardOptions.APPROVERS))) {
      Matcher match = APPROVER.matcher(entry);
      if (!match.matches()) {
        throw new InputException(
            "each entry of dashboard.approvers must be NAME=TOKEN, with a name of letters, digits and . @ _ -");
      }
      tokens.add(
          new Token(
              match.group(1), checked("each token of dashboard.approvers", match.group(2)), true));
    }
    if (tokens.stream().map(Token::secret).distinct().count() < tokens.size()
        || tokens.stream().map(Token::name).distinct().count() < tokens.size()) {
      throw new InputException(
          "two of the dashboard's tokens have the same secret or name, so the history could not tell them apart; give each its own");
    }
    return tokens;
  }

  static Token generate() {
    byte[] bytes = new byte[RANDOM_BYTES];
    new SecureRandom().nextBytes(bytes);
    return new Token("printed at the start", HexFormat.of().formatHex(bytes), true);
  }

  private static String checked(String subject, String secret) {
    if (secret.length() < MIN_LENGTH || !CharMatcher.inRange('!', '~').matchesAllOf(secret)) {
      throw new InputException(
          "%s must be at least %s ASCII characters, without spaces; make one with: openssl rand -hex 24"
              .formatted(subject, MIN_LENGTH));
    }
    return secret;
  }
}
