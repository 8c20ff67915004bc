import java.net.URI;
import java.net.http.*;

/** Arguments: a URL, a key and a body. Posts twice with Java's default client. */
class Post {
    public static void main(String[] arguments) throws Exception {
        var client = HttpClient.newHttpClient();
        var request = HttpRequest.newBuilder(URI.create(arguments[0]))
            .header("Authorization", "Bearer " + arguments[1])
            .POST(HttpRequest.BodyPublishers.ofString(arguments[2]))
            .build();
        for (int time = 0; time < 2; time++) {
            System.out.println(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
        }
    }
}
