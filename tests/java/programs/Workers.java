import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Pools whose tasks wait for tasks that are queued behind them, and pools that are only busy. */
public class Workers {
    static ServerSocket server;

    static void fill(ExecutorService pool, int size, Stage.Action task) {
        CountDownLatch all = new CountDownLatch(size);
        for (int i = 0; i < size; i++) {
            pool.execute(Stage.unchecked(() -> {
                Stage.meet(all);
                task.run();
            }));
        }
    }

    static void awaitLatch(ExecutorService pool) throws InterruptedException {
        CountDownLatch done = new CountDownLatch(1);
        pool.execute(done::countDown);
        done.await();
    }

    static void awaitThread() throws Exception {
        FutureTask<Void> task = new FutureTask<>(Stage::rest, null);
        new Thread(task).start();
        task.get();
    }

    static synchronized void awaitUnderLock(ExecutorService pool) throws Exception {
        pool.submit(Stage.unchecked(() -> awaitUnderLock(pool))).get();
    }

    public static void main(String[] arguments) throws Exception {
        int size = switch (arguments[0]) {
            case "single" -> 1;
            case "two-pools", "staged-pools", "requests" -> 8;
            default -> 3;
        };
        ExecutorService pool = Executors.newFixedThreadPool(size);
        switch (arguments[0]) {
            case "futures", "single" -> {
                fill(pool, size, () -> pool.submit(() -> {}).get());
                Stage.readyWhenStuck(size, "FutureTask.get");
            }
            case "stages" -> {
                fill(pool, size, () -> CompletableFuture.runAsync(() -> {}, pool).join());
                Stage.readyWhenStuck(size, "CompletableFuture.join");
            }
            case "latches" -> {
                fill(pool, size, () -> awaitLatch(pool));
                Stage.readyWhenStuck(size, "awaitLatch");
            }
            case "two-pools" -> {
                ExecutorService other = Executors.newFixedThreadPool(size);
                fill(pool, size, () -> other.submit(Stage::rest).get());
                Stage.readyWhenStuck(size, "FutureTask.get");
            }
            case "staged-pools" -> {
                ExecutorService other = Executors.newFixedThreadPool(2);
                fill(pool, size, () -> CompletableFuture.runAsync(Stage::rest, other).join());
                Stage.readyWhenStuck(size, "CompletableFuture.join");
            }
            case "requests" -> {
                // It takes connections, and is slow to answer.
                server = new ServerSocket(0, size, InetAddress.getByName("127.0.0.1"));
                HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
                HttpRequest request =
                        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.getLocalPort())).build();
                fill(pool, size, () -> client.send(request, HttpResponse.BodyHandlers.discarding()));
                Stage.readyWhenStuck(size, "CompletableFuture.get");
            }
            case "rounds" -> {
                CyclicBarrier barrier = new CyclicBarrier(size + 1);
                fill(pool, size, () -> {
                    while (true)
                        barrier.await();
                });
                Stage.ready();
                while (true) {
                    Stage.sleep(100);
                    barrier.await();
                }
            }
            case "leaked-lock" -> {
                Lock lock = new ReentrantLock();
                fill(pool, size, lock::lock);
                Stage.readyWhenStuck(size - 1, "ReentrantLock.lock");
            }
            case "threads" -> {
                fill(pool, size, Workers::awaitThread);
                Stage.readyWhenStuck(size, "FutureTask.get");
            }
            case "timer" -> {
                ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
                fill(pool, size, () -> timer.schedule(() -> {}, 1, TimeUnit.HOURS).get());
                Stage.readyWhenStuck(size, "FutureTask.get");
            }
            case "under-lock" -> {
                Stage.start("owner", () -> awaitUnderLock(pool));
                Stage.readyWhenStuck(2, "awaitUnderLock");
            }
            case "busy" -> {
                for (int i = 0; i < size + 2; i++)
                    work(pool);
                Stage.ready();
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        Stage.rest();
    }

    static void work(ExecutorService pool) {
        pool.execute(() -> {
            Stage.sleep(20);
            work(pool);
        });
    }
}
