import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Receives Duly's deliveries: java Receiver.java PORT */
public class Receiver {
    static final long TOLERANCE_SECONDS = 300;
    static final int MAX_BODY_BYTES = 1 << 20;
    static final byte[] KEY = Base64.getDecoder().decode(System.getenv().getOrDefault("DULY_SECRET_ORDERS", "").replaceFirst("^whsec_", ""));

    // A real service keeps these ids in its database, in the transaction that acts on the delivery.
    static final Set<String> handled = new HashSet<>();

    public static void main(String[] args) throws Exception {
        if (KEY.length == 0) {
            System.err.println("set DULY_SECRET_ORDERS to the target's signing key: whsec_ followed by base64");
            System.exit(1);
        }
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                byte[] body = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
                exchange.sendResponseHeaders(body.length > MAX_BODY_BYTES ? 413 : receive(exchange.getRequestHeaders(), body), -1);
            }
        });
        server.start();
        System.out.println("listening on port " + server.getAddress().getPort());
    }

    static synchronized int receive(Headers headers, byte[] body) {
        if (!isGenuine(headers, body)) {
            return 401;
        }
        String delivery = header(headers, "webhook-id");
        if (handled.contains(delivery)) {
            System.out.println("dropped a repeat of " + delivery);
        } else {
            System.out.println("handled " + delivery + " " + new String(body, UTF_8));
            handled.add(delivery);
        }
        return 204;
    }

    static boolean isGenuine(Headers headers, byte[] body) {
        String timestamp = header(headers, "webhook-timestamp");
        if (!timestamp.matches("[0-9]{1,12}") || Math.abs(Instant.now().getEpochSecond() - Long.parseLong(timestamp)) > TOLERANCE_SECONDS) {
            return false;
        }
        byte[] expected = sign(header(headers, "webhook-id") + "." + timestamp + ".", body).getBytes(UTF_8);
        // There are two signatures while the key is being changed.
        return Arrays.stream(header(headers, "webhook-signature").split(" "))
            .anyMatch(given -> MessageDigest.isEqual(expected, given.getBytes(UTF_8)));
    }

    static String sign(String prefix, byte[] body) {
        try {
            var mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(KEY, "HmacSHA256"));
            mac.update(prefix.getBytes(UTF_8));
            return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static String header(Headers headers, String name) {
        return Objects.requireNonNullElse(headers.getFirst(name), "");
    }
}
