import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Has Duly deliver an order later: java CreateTask.java ORDER DELAY */
public class CreateTask {
    public static void main(String[] args) throws Exception {
        String order = args[0], delay = args[1];
        // The id makes it safe to send this again, such as after a time-out.
        String task = """
            {"id": %s, "target": "orders", "after": %s, "payload": {"order": %s}}
            """.formatted(quote("close-" + order), quote(delay), quote(order));
        String server = System.getenv().getOrDefault("DULY_URL", "http://127.0.0.1:7700");
        var request = HttpRequest.newBuilder(URI.create(server + "/v1/tasks"))
            .header("Authorization", "Bearer " + System.getenv("DULY_TOKEN"))
            .header("Content-Type", "application/json")
            .timeout(Duration.ofSeconds(10))
            .POST(HttpRequest.BodyPublishers.ofString(task))
            .build();
        var reply = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        boolean ok = reply.statusCode() / 100 == 2;
        (ok ? System.out : System.err).println(reply.statusCode() + " " + reply.body());
        System.exit(ok ? 0 : 1);
    }

    /** Makes a JSON string. Java has no JSON of its own; a real service uses its usual library. */
    static String quote(String text) {
        var json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted((int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }
}
