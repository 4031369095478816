import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Pools whose tasks wait for tasks that are queued behind them, and pools that are only busy. */
public class Workers {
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

    public static void main(String[] arguments) {
        int size = switch (arguments[0]) {
            case "single" -> 1;
            case "two-pools" -> 8;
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
