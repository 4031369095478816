import java.net.http.HttpClient;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Ways not to exit, and a shutdown that only takes its time. */
public class Exits {
    static HttpClient client;

    static void exitWith(Stage.Action action) {
        Runtime.getRuntime().addShutdownHook(new Thread(Stage.unchecked(action)));
        Stage.readyWhenStuck(1, "runHooks");
        System.exit(0);
    }

    static synchronized void save() {}

    static void shutdown(CountDownLatch exiting) {
        Stage.meet(exiting);
        System.exit(1);
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "exit" -> exitWith(() -> System.exit(1));
            case "monitor" -> {
                synchronized (Exits.class) {
                    exitWith(Exits::save);
                }
            }
            case "lock" -> {
                ReentrantLock lock = new ReentrantLock();
                lock.lock();
                exitWith(lock::lock);
            }
            case "join" -> exitWith(Thread.currentThread()::join);
            case "exit-beside-worker" -> {
                Stage.start("webhook-sender", Stage::rest);
                Stage.sleep(1000);
                exitWith(() -> System.exit(1));
            }
            case "second-caller" -> {
                CountDownLatch exiting = new CountDownLatch(2);
                Stage.start("closer", () -> shutdown(exiting));
                exitWith(() -> {
                    Stage.meet(exiting);
                    Stage.rest();
                });
            }
            case "timer" -> exitWith(
                    Executors.newScheduledThreadPool(1).schedule(() -> {}, 1, TimeUnit.HOURS)::get);
            case "slow" -> exitWith(Stage::rest);
            case "draining" -> exitWith(Stage.start("writer", Stage::rest)::join);
            case "forgotten-pool", "forgotten-client" -> {
                if (arguments[0].equals("forgotten-client"))
                    client = HttpClient.newHttpClient();
                ExecutorService pool = Executors.newFixedThreadPool(2);
                pool.submit(() -> {}).get();
                Stage.readyWhen(() -> Stage.threadsIn("Exits.main") == 0 && Stage.isSettled());
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
