import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;

/** HikariCP over a database that does nothing, and a home-made pool. */
public class Connections {
    static class SessionPool {
        private final Semaphore free = new Semaphore(0);

        void acquire() throws InterruptedException {
            free.acquire();
        }
    }

    static <T> T fake(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                Connections.class.getClassLoader(), new Class<?>[] {type}, (self, method, values) -> {
                    Class<?> result = method.getReturnType();
                    if (result == boolean.class)
                        return method.getName().equals("isValid");
                    if (result == int.class)
                        return 0;
                    return result.isInterface() ? fake(result) : null;
                }));
    }

    static DataSource poolOfTwo() throws Exception {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(fake(DataSource.class));
        pool.setMaximumPoolSize(2);
        pool.setConnectionTimeout(600_000);
        pool.getConnection().close();
        return pool;
    }

    static void query(DataSource pool, long milliseconds) throws Exception {
        while (true) {
            try (Connection connection = pool.getConnection()) {
                Thread.sleep(milliseconds);
            }
            Thread.sleep(1);
        }
    }

    public static void main(String[] arguments) throws Exception {
        DataSource pool = arguments[0].equals("home-made") ? null : poolOfTwo();
        switch (arguments[0]) {
            case "held" -> {
                Stage.startMany(8, "request", () -> query(pool, Long.MAX_VALUE));
                Stage.readyWhenStuck(6, "ConcurrentBag.borrow");
            }
            case "leaked" -> {
                Stage.startMany(5, "request", pool::getConnection);
                Stage.readyWhenStuck(3, "ConcurrentBag.borrow");
            }
            case "home-made" -> {
                SessionPool sessions = new SessionPool();
                Stage.startMany(6, "request", () -> sessions.acquire());
                Stage.readyWhenStuck(6, "SessionPool.acquire");
            }
            case "busy" -> {
                Stage.startMany(4, "request", () -> query(pool, 10));
                Stage.ready();
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        Stage.rest();
    }
}
