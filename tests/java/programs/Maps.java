import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Maps with the cycle that a race leaves, made here by reflection, and sound ones in heavy use. */
public class Maps {
    static volatile Object sink;

    static void linkToItself(Object entry, String link) throws Exception {
        Field field = entry.getClass().getDeclaredField(link);
        field.setAccessible(true);
        field.set(entry, entry);
    }

    static void lookUpInCycle(Map<Integer, Integer> map, String link) throws Exception {
        map.put(0, 0);
        linkToItself(map.entrySet().iterator().next(), link);
        Stage.startMany(2, "reader", () -> sink = map.get(1 << 10));
        Stage.readyWhen(() -> Stage.threadsIn("Map.get") == 2);
    }

    static void churn(Map<Integer, Integer> map) {
        for (int i = 0;; i += 7919) {
            map.put(i & 0xffff, i);
            sink = map.get(i >> 3 & 0xffff);
            map.remove(i >> 5 & 0xffff);
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "hash" -> lookUpInCycle(new HashMap<>(), "next");
            case "tree" -> lookUpInCycle(new TreeMap<>(), "right");
            case "heavy" -> {
                Stage.startMany(2, "user", () -> churn(new HashMap<>()));
                Stage.ready();
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
        Stage.rest();
    }
}
