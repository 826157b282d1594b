package dev.icepilot.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import dev.icepilot.api.InputException;
import dev.icepilot.api.options.DashboardOptions;
import dev.icepilot.api.options.Settings;
import io.javalin.http.Context;
import io.javalin.http.ForbiddenResponse;
import io.javalin.http.UnauthorizedResponse;
import io.javalin.http.UnsupportedMediaTypeResponse;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Authorizes requests. Without a token, it admits only this machine's own pages and programs. */
final class AccessGuard {

  private static final String BEARER = "Bearer ";

  private final List<AccessTokens.Token> tokens;
  private final AccessTokens.@Nullable Token generated;
  private final String host;
  private final boolean configured;
  private final boolean openToRead;

  /** A token that is needed and not given is made. */
  AccessGuard(Settings settings) {
    host = settings.get(DashboardOptions.HOST);
    tokens = new ArrayList<>(AccessTokens.configured(settings));
    configured = !tokens.isEmpty();
    boolean actions = settings.get(DashboardOptions.ACTIONS);
    openToRead = !configured && !actions && settings.get(DashboardOptions.MASK);
    boolean lacksApprover =
        (actions || settings.get(DashboardOptions.VERIFICATION))
            && tokens.stream().noneMatch(AccessTokens.Token::approves);
    generated = lacksApprover || (!configured && !openToRead) ? AccessTokens.generate() : null;
    if (generated != null) {
      tokens.add(generated);
    }
    check(settings);
  }

  /**
   * Throws an {@link InputException} for a bad token, or if the dashboard would be open to a
   * network.
   */
  static void check(Settings settings) {
    String host = settings.get(DashboardOptions.HOST);
    boolean configured = !AccessTokens.configured(settings).isEmpty();
    try {
      if (!configured
          && (host.isEmpty()
              || !Arrays.stream(InetAddress.getAllByName(host))
                  .allMatch(InetAddress::isLoopbackAddress))) {
        throw new InputException(
            "dashboard.host is " + host + ", which others can reach; set dashboard.token too");
      }
    } catch (UnknownHostException e) {
      throw new InputException(
          "dashboard.host is " + host + ", which is not an address; correct it", e);
    }
  }

  /** The token, if it was made here. One that was configured is a secret, and is never printed. */
  Optional<String> generatedToken() {
    return Optional.ofNullable(generated).map(AccessTokens.Token::secret);
  }

  /**
   * Guards against DNS rebinding: another site can point its name at this machine, but cannot
   * change the Host header.
   */
  void checkHost(Context request) {
    String name = Strings.nullToEmpty(request.host()).replaceFirst(":\\d+$", "");
    if (!configured
        && !name.equalsIgnoreCase("localhost")
        && !name.equalsIgnoreCase(host)
        && !(InetAddresses.isUriInetAddress(name)
            && InetAddresses.forUriString(name).isLoopbackAddress())) {
      throw new ForbiddenResponse(
          "without dashboard.token, the dashboard answers only to localhost and loopback addresses");
    }
  }

  void checkReader(Context request) {
    if (!openToRead) {
      requireToken(request);
    }
  }

  /** Returns the name of the request's token, if that may verify, approve and undo. */
  String checkApprover(Context request) {
    AccessTokens.Token token = requireToken(request);
    if (!token.approves()) {
      throw new ForbiddenResponse(
          "this is a viewer's token, which can only read; sign in with an approver's");
    }
    return token.name();
  }

  /** A bearer token wins over the browser's cookie. */
  Optional<AccessTokens.Token> tokenOf(Context request) {
    String header = Strings.nullToEmpty(request.header("Authorization"));
    Optional<AccessTokens.Token> bearer =
        header.regionMatches(true, 0, BEARER, 0, BEARER.length())
            ? find(header.substring(BEARER.length()))
            : Optional.empty();
    return bearer.or(
        () ->
            tokens.stream()
                .filter(token -> matches(request.cookie(cookieName()), session(token)))
                .findFirst());
  }

  private Optional<AccessTokens.Token> find(String given) {
    return tokens.stream().filter(token -> matches(given.strip(), token.secret())).findFirst();
  }

  private AccessTokens.Token requireToken(Context request) {
    AccessTokens.Token token = tokenOf(request).orElse(null);
    if (token == null) {
      request.header("WWW-Authenticate", "Bearer");
      throw new UnauthorizedResponse(
          "the dashboard needs its token; open the link that it printed, or send it as a bearer token");
    }
    return token;
  }

  /**
   * Guards against cross-site requests. Another site cannot send JSON without a preflight, which is
   * never granted, and browsers also send the origin.
   */
  void checkOrigin(Context request) {
    String site = request.header("Sec-Fetch-Site");
    String origin = request.header("Origin");
    if ((site != null && !site.equals("same-origin"))
        || (site == null
            && origin != null
            && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.host()))) {
      throw new ForbiddenResponse("a request from another site is refused");
    }
    if (!Strings.nullToEmpty(request.contentType()).matches("(?i)application/json\\s*(;.*)?")) {
      throw new UnsupportedMediaTypeResponse(
          "send the parameters as JSON, with Content-Type: application/json");
    }
  }

  /**
   * Gives a browser that knows the token a cookie, which scripts cannot read and other sites cannot
   * send.
   */
  void signIn(Context request, String given) {
    AccessTokens.Token token =
        find(given)
            .orElseThrow(() -> new UnauthorizedResponse("that is not the dashboard's token"));
    boolean https = Strings.nullToEmpty(request.header("Origin")).startsWith("https:");
    String flags = "; HttpOnly; SameSite=Strict" + (https ? "; Secure" : "");
    request.header("Set-Cookie", cookieName() + "=" + session(token) + flags);
  }

  void signOut(Context request) {
    if (!tokens.isEmpty()) {
      request.header("Set-Cookie", cookieName() + "=; Max-Age=0");
    }
  }

  /** Cookies do not tell ports apart, so two dashboards on one host need two names. */
  private String cookieName() {
    return "icepilot-" + hmac(tokens.get(0), "name").substring(0, 8);
  }

  private static String session(AccessTokens.Token token) {
    return hmac(token, "session");
  }

  private static String hmac(AccessTokens.Token token, String purpose) {
    return Hashing.hmacSha256(token.secret().getBytes(UTF_8)).hashString(purpose, UTF_8).toString();
  }

  private static boolean matches(@Nullable String given, String secret) {
    return given != null && MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8));
  }
}
