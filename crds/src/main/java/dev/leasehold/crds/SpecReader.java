package dev.leasehold.crds;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.LogicalType;
import dev.leasehold.crds.spec.LockSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Binds parsed YAML to a spec as strictly as the API server does: no unknown field, and no change of type. */
final class SpecReader {
    private static final int MAX_VALUES = 10_000;
    private static final ObjectMapper STRICT = JsonMapper.builder()
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .withCoercionConfig(
                    LogicalType.Textual,
                    text -> text.setCoercion(CoercionInputShape.Integer, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Float, CoercionAction.Fail)
                            .setCoercion(CoercionInputShape.Boolean, CoercionAction.Fail))
            .build();

    private SpecReader() {}

    static LockSpec read(Map<?, ?> spec) {
        checkSize(spec);
        try {
            return STRICT.convertValue(spec, LockSpec.class);
        } catch (IllegalArgumentException e) {
            if (e.getCause() instanceof JsonMappingException cause) {
                throw new SpecException(path(cause), reason(cause));
            }
            throw new SpecException("spec", "cannot be read");
        }
    }

    /** Aliases can make a small file describe a huge or endless tree. */
    private static void checkSize(Map<?, ?> spec) {
        List<Object> values = new ArrayList<>(spec.values());
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) instanceof Map<?, ?> map) {
                values.addAll(map.keySet());
                values.addAll(map.values());
            } else if (values.get(i) instanceof Collection<?> list) {
                values.addAll(list);
            }
            new Field("spec").check(values.size() <= MAX_VALUES, "has more than " + MAX_VALUES + " values");
        }
    }

    private static String path(JsonMappingException e) {
        return e.getPath().stream()
                .map(step -> step.getFieldName() != null ? "." + step.getFieldName() : "[" + step.getIndex() + "]")
                .collect(Collectors.joining("", "spec", ""));
    }

    private static String reason(JsonMappingException e) {
        if (e instanceof UnrecognizedPropertyException unknown) {
            return "is not a known field; the fields here are "
                    + unknown.getKnownPropertyIds().stream()
                            .map(String::valueOf)
                            .sorted()
                            .toList();
        }
        if (!(e instanceof MismatchedInputException mismatch) || mismatch.getTargetType() == null) {
            return "is out of range";
        }
        Class<?> type = mismatch.getTargetType();
        if (type.isEnum()) {
            return "must be one of " + Arrays.toString(type.getEnumConstants()).toLowerCase(Locale.ROOT);
        }
        if (type == String.class) {
            return "must be text; give a duration its unit, and quote a number";
        }
        if (type == Integer.class) {
            return "must be a whole number, without quotes";
        }
        if (type == Boolean.class) {
            return "must be true or false, without quotes";
        }
        return Collection.class.isAssignableFrom(type) ? "must be a list" : "must be a mapping";
    }
}
