import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The patterns that take only a few lines each. */
public class Stalls {
    static final List<Object> KEPT = new ArrayList<>();

    static void askSilentServer() throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        KEPT.add(server);
        Stage.readyWhenStuck(1, "parseHTTP");
        new URL("http://127.0.0.1:" + server.getLocalPort()).openConnection(Proxy.NO_PROXY)
                .getInputStream();
    }

    static void keepReadLock() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        Stage.start("writer", lock.writeLock()::lock);
        while (!lock.hasQueuedThreads())
            Stage.sleep(10);
        Stage.startMany(3, "reader", lock.readLock()::lock);
        Stage.readyWhenStuck(3, "ReadLock.lock");
        Stage.rest();
    }

    static void waitForEachOther() {
        CompletableFuture<Object> question = new CompletableFuture<>();
        CompletableFuture<Object> answer = new CompletableFuture<>();
        Stage.start("oracle", () -> answer.complete(question.join()));
        Stage.readyWhenStuck(2, "CompletableFuture.join");
        question.complete(answer.join());
    }

    static void askForLeakedLock() throws Exception {
        Lock lock = new ReentrantLock();
        Stage.start("careless", lock::lock).join();
        Stage.readyWhenStuck(1, "ReentrantLock.lock");
        lock.lock();
    }

    static void upgradeReadLock() {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        Stage.readyWhenStuck(1, "WriteLock.lock");
        lock.writeLock().lock();
    }

    /** The two threads are nearly always in a cycle, but each wakes five times a second. */
    static void retryTimedLocks() {
        Lock first = new ReentrantLock();
        Lock second = new ReentrantLock();
        CountDownLatch holding = new CountDownLatch(2);
        Stage.start("one", () -> keepTrying(first, second, holding));
        Stage.start("other", () -> keepTrying(second, first, holding));
        Stage.readyWhen(() -> Stage.threadsIn("tryLock") == 2);
    }

    static void keepTrying(Lock own, Lock wanted, CountDownLatch holding) throws Exception {
        own.lock();
        Stage.meet(holding);
        while (!wanted.tryLock(200, TimeUnit.MILLISECONDS)) {
            // So much work shows in its CPU time on any machine.
            for (long end = System.nanoTime() + 500_000; System.nanoTime() < end;)
                Thread.onSpinWait();
        }
    }

    static void ignoreChildErrors() throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "yes >&2; true").start();
        Stage.readyWhenStuck(1, "readAllBytes");
        child.getInputStream().readAllBytes();
    }

    /** The child dies of SIGPIPE when the JVM ends. */
    static void ignoreChildOutput() throws Exception {
        Process child = new ProcessBuilder("yes").start();
        Stage.readyWhenStuck(1, "ProcessImpl.waitFor");
        child.waitFor();
    }

    static void leakPools() throws Exception {
        Stage.ready();
        while (KEPT.size() < 2000) {
            var pool = Executors.newFixedThreadPool(1);
            KEPT.add(pool);
            pool.submit(() -> {}).get();
            Stage.sleep(20);
        }
        Stage.rest();
    }

    /** Fills the heap, frees a little, and then makes garbage in what is left. */
    static void thrash() {
        Object[] chain = null;
        Stage.ready();
        try {
            while (true)
                chain = new Object[] {chain, null};
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < 5000; i++)
                chain = (Object[]) chain[0];
        }
        while (true)
            chain[1] = new byte[1000];
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "network" -> askSilentServer();
            case "read-lock" -> keepReadLock();
            case "all-waiting" -> waitForEachOther();
            case "leaked-lock" -> askForLeakedLock();
            case "upgrade" -> upgradeReadLock();
            case "retry" -> retryTimedLocks();
            case "child" -> ignoreChildOutput();
            case "service" -> {
                Stage.readyWhenStuck(1, "CountDownLatch.await");
                Stage.start("service", () -> new CountDownLatch(1).await()).join();
            }
            case "child-errors" -> ignoreChildErrors();
            case "thread-leak" -> leakPools();
            case "thrash" -> thrash();
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
